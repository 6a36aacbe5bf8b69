// Warp functions in loops of unknown length, which only some threads run, or run for a different number of
// turns.

#include "thread_notes.hpp"

namespace warp_loops {

using namespace thread_notes;  // NOLINT(google-build-using-namespace)

constexpr unsigned all_lanes = 0xFFFFFFFF;

/// The compiler cannot know that this is 32.
__device__ unsigned unknown_width() { return gridDim.x * 32; }

__device__ unsigned sum_of_warp(unsigned value) {
  for (unsigned step = unknown_width() / 2; step != 0; step /= 2)
    value += __shfl_down_sync(all_lanes, value, step);
  return __shfl_sync(all_lanes, value, 0);
}

/// Row `r` has the numbers below `10 * r`.
__global__ void sum_rows(long long* results) {
  Notes note{results};
  for (unsigned row = threadIdx.x / 32; row < 7; row += blockDim.x / 32) {
    unsigned sum = 0;
    for (unsigned column = threadIdx.x % 32; column < 10 * row; column += 32) sum += column;
    note(sum_of_warp(sum));
  }
}

TEST(EachWarpSumsItsOwnRows) {
  expect(sum_rows, 96, [](long long me) {
    Results sums;
    for (long long row = me / 32; row < 7; row += 3) sums.push_back(10 * row * (10 * row - 1) / 2);
    return sums;
  });
}

__global__ void sum_block(long long* results) {
  __shared__ unsigned sums[256];
  Notes note{results};
  sums[threadIdx.x] = threadIdx.x;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half >= 32; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x < 32) note(sum_of_warp(sums[threadIdx.x]));
}

TEST(TheFirstWarpEndsATreeOfBarriers) {
  for (const unsigned threads : {32U, 256U}) {
    expect(sum_block, threads,
           [=](long long me) { return me < 32 ? Results{threads * (threads - 1) / 2} : Results{}; });
  }
}

/// Odd lanes go round once more before their first call.
__global__ void meet_across_turns(long long* results) {
  Notes note{results};
  const unsigned skipped = threadIdx.x % 2;
  for (unsigned turn = 0; turn < blockDim.x / 16 + skipped; ++turn) {
    if (turn >= skipped) note(__shfl_xor_sync(all_lanes, turn, 1));
  }
}

TEST(LanesWithAMaskMeetInDifferentTurns) {
  expect(meet_across_turns, 64,
         [](long long me) { return me % 2 == 0 ? Results{1, 2, 3, 4} : Results{0, 1, 2, 3}; });
}

/// A lane that skips the first turns comes to the call with the mask of a later one.
__global__ void spread_by_doubling(long long* results) {
  Notes note{results};
  const unsigned lane = threadIdx.x % 32;
  unsigned value = lane == 0 ? 7 : 0;
  for (unsigned known = 1; known < unknown_width(); known *= 2) {
    if (lane < 2 * known)
      value = __shfl_sync(all_lanes >> (32 - 2 * known), value, static_cast<int>(lane % known));
  }
  note(value);
}

TEST(AMaskMayGrowFromTurnToTurn) {
  expect(spread_by_doubling, 64, [](long long) { return Results{7}; });
}

/// The lower half names the whole warp, and calls only in turns that the upper half does not live to see.
__global__ void outlive_the_upper_half(long long* results) {
  Notes note{results};
  const bool is_upper = threadIdx.x % 32 >= 16;
  const unsigned mask = is_upper ? 0xFFFF0000 : all_lanes;
  const unsigned turns = blockDim.x / 32;
  for (unsigned turn = 0; turn < (is_upper ? turns : 2 * turns); ++turn) {
    if (is_upper || turn >= turns) note(__ballot_sync(mask, 1));
  }
}

TEST(AMaskMayNameLanesThatEndInAnEarlierTurn) {
  expect(outlive_the_upper_half, 64,
         [](long long me) { return Results(2, me % 32 < 16 ? 0xFFFF : 0xFFFF0000); });
}

#ifndef __CUDACC__
__global__ void vote_in_nested_loops(long long* results) {
  Notes note{results};
  const unsigned lane = threadIdx.x % 32;
  for (unsigned outer = 0; outer < gridDim.x + threadIdx.x / 32; ++outer) {
    for (unsigned inner = 0; inner < (lane + outer) % 4; ++inner) note(__ballot(1));
  }
  note(__ballot(1));
}

TEST(LanesWithoutAMaskWaitAtTheEndOfAnInnerLoop) {
  expect(vote_in_nested_loops, 64, [](long long me) {
    const Results by_turn[] = {{0xEEEEEEEE, 0xCCCCCCCC, 0x88888888}, {0x77777777, 0x66666666, 0x44444444}};
    Results votes;
    for (long long outer = 0; outer <= me / 32; ++outer)
      votes.insert(votes.end(), by_turn[outer].begin(), by_turn[outer].begin() + (me + outer) % 4);
    votes.push_back(all_lanes);
    return votes;
  });
}

/// Each warp has to wait for the other, so neither can finish its loop first.
__global__ void take_turns(long long* results) {
  __shared__ volatile unsigned count;
  Notes note{results};
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  if (threadIdx.x < 32) {
    while (__any(count == 0 ? 1 : 0) != 0) {
    }
    if (threadIdx.x == 0) count = 2;
  } else {
    if (__shfl(threadIdx.x, 1) == threadIdx.x) count = 1;
    while (__all(count == 2 ? 1 : 0) == 0) {
    }
  }
  __syncthreads();
  note(count);
}

TEST(AWarpThatPollsLetsTheOthersGoOn) {
  expect(take_turns, 64, [](long long) { return Results{2}; });
}
#endif

}  // namespace warp_loops
