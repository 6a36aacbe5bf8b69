// Kernels with random branches, loops and returns around warp functions and barriers, compared with a
// sequential model. RANDOM_WARP_SEEDS chooses other kernels.

#include "check.hpp"

#include <optional>

#ifndef RANDOM_WARP_SEEDS
#define RANDOM_WARP_SEEDS 3, 7, 8, 14, 219
#endif

namespace random_warps {

constexpr unsigned threads = 72;  ///< The last warp has 8.

__host__ __device__ constexpr unsigned draw(unsigned seed, unsigned which) {
  const unsigned mixed = (seed + which * 0x9E3779B9) * 0x85EBCA6B;
  return (mixed ^ mixed >> 15) * 0xC2B2AE35 >> 8;
}

enum class Call {
  follow,  ///< A ballot that only finds the mask for a branch.
  ballot,
  shuffle,
  sum,
  match,
  trade,  ///< Through shared memory, between two barriers.
};

/// The widest set of threads that all take the same way.
enum Together { block, warp, lane };

struct Values {
  unsigned of[3];  ///< By `Together`.
};

/// A piece of a program, for the lanes of `mask`. It gives false to end the thread. Its own conditions are
/// the same within `finest`, and those around it within `around`.
template <unsigned seed, int depth, Together finest, Together around, class Calls>
__host__ __device__ __forceinline__ bool run(Values& values, unsigned mask, Calls& calls) {
  constexpr unsigned kind = depth > 3 ? 4 : draw(seed, 0) % (depth == 0 ? 4 : 9);
  constexpr auto level = static_cast<Together>(draw(seed, 1) % 4 < finest ? draw(seed, 1) % 4 : finest);
  constexpr Together inner = level > around ? level : around;
  constexpr unsigned first = draw(seed, 4);
  constexpr unsigned second = draw(seed, 5);
  const unsigned choice = (values.of[level] ^ values.of[level] >> 7) + draw(seed, 2) % 16;
  unsigned& own = values.of[lane];
  if constexpr (kind == 0) {
    const unsigned members = calls(Call::ballot, mask, 1, 0);
    const unsigned wanted = own % 32;
    own += calls(Call::shuffle, mask, own * 3, (members >> wanted & 1) != 0 ? wanted : calls.me % 32);
  } else if constexpr (kind == 1) {
    constexpr Call call = first % 3 == 0 ? Call::ballot : first % 3 == 1 ? Call::sum : Call::match;
    own = own * 7 + calls(call, mask, own / 4 % 3, 0) % 1021;
  } else if constexpr (kind == 2) {
    // A barrier for only some lanes would never open while the others wait for those.
    if constexpr (around != lane) own += calls(Call::trade, mask, own * 5, (own + first) % threads);
    values.of[block] = values.of[block] * 5 + first % 8;
    values.of[warp] = values.of[warp] * 3 + second % 8;
  } else if constexpr (kind == 3) {
    return choice % 7 != 0;
  } else if constexpr (kind == 4 || kind == 5) {
    return run<first, depth - 1, finest, around>(values, mask, calls) &&
           run<second, depth - 1, finest, around>(values, mask, calls);
  } else {
    // What only some lanes or warps do must not change what all of them share.
    const Values before = values;
    bool goes_on = true;
    if constexpr (kind == 6) {
      const bool is_taken = choice % 3 != 0;
      const unsigned taken = calls(Call::follow, mask, is_taken ? 1 : 0, 0);
      goes_on = is_taken ? run<first, depth - 1, finest, inner>(values, taken, calls)
                         : run<second, depth - 1, finest, inner>(values, mask & ~taken, calls);
    } else {
      for (unsigned turn = 0; goes_on; ++turn) {
        const bool stays = turn < choice % 4;
        mask = calls(Call::follow, mask, stays ? 1 : 0, 0);
        if (!stays) break;
        own += turn;
        goes_on = run<first, depth - 1, finest, inner>(values, mask, calls);
      }
    }
    for (unsigned shared = block; shared < inner; ++shared) values.of[shared] = before.of[shared];
    return goes_on;
  }
  return true;
}

template <unsigned seed, class Calls>
__host__ __device__ __forceinline__ unsigned run_thread(unsigned number, Calls calls) {
  Values values{{number, number + calls.me / 32 * 5, calls.me * 77 + 1}};
  values.of[lane] += calls(Call::trade, ~0U, calls.me, threads - 1 - calls.me);
  run<seed, 4 + seed % 3, seed % 8 == 0 ? block : lane, block>(values, ~0U, calls);
  return values.of[block] + values.of[warp] + values.of[lane];
}

/// Without masks, the lanes must come together by themselves wherever their paths join.
template <bool has_masks>
struct OnDevice {
  unsigned me;
  unsigned* published;

  __host__ __device__ __forceinline__ unsigned operator()([[maybe_unused]] Call call,
                                                          [[maybe_unused]] unsigned mask,
                                                          [[maybe_unused]] unsigned value,
                                                          unsigned other) const {
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
    if (call == Call::trade) {
      published[me] = value;
      __syncthreads();
      other = published[other];
      __syncthreads();
      return other;
    }
    if (!has_masks && call == Call::follow) return 0;
#ifdef __HIP__
    if (!has_masks && call == Call::shuffle) return __shfl(value, static_cast<int>(other));
    if (!has_masks && call == Call::ballot) return static_cast<unsigned>(__ballot(static_cast<int>(value)));
    if (!has_masks && call == Call::match) return static_cast<unsigned>(__match_any(value));
#endif
    if (!has_masks) mask = __activemask();
    if (call == Call::shuffle) return __shfl_sync(mask, value, static_cast<int>(other));
    if (call == Call::sum) return __reduce_add_sync(mask, value);
    return call == Call::match ? __match_any_sync(mask, value) : __ballot_sync(mask, static_cast<int>(value));
#else
    return other;
#endif
  }
};

template <unsigned seed>
__global__ void run_block(unsigned* results) {
  __shared__ unsigned published[threads];
  const unsigned me = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  results[blockIdx.x * threads + me] =
      run_thread<seed>(blockIdx.x, OnDevice < seed % 2 == 0 > {me, published});
}

struct Request {
  Call call;
  unsigned mask;
  unsigned value;
  unsigned other;
  bool is_made;
};

/// Repeats the answers that are known, and notes the first call that has none.
struct InModel {
  unsigned me;
  const unsigned* answers;
  std::size_t left;
  Request* request;

  __host__ __device__ unsigned operator()(Call call, unsigned mask, unsigned value, unsigned other) {
    if (left != 0) return --left, *answers++;
    if (!request->is_made) *request = {call, mask, value, other, true};
    return 0;
  }
};

/// Empty while a lane of the mask is elsewhere.
std::optional<unsigned> answer_in_warp(const std::vector<Request>& requests, unsigned me) {
  const Request& own = requests[me];
  unsigned answer = 0;
  for (unsigned thread = me / 32 * 32; thread < threads && thread / 32 == me / 32; ++thread) {
    const Request& other = requests[thread];
    const unsigned bit = 1U << thread % 32;
    if ((own.mask & bit) == 0 || !other.is_made) continue;
    if (other.call != own.call || other.mask != own.mask) return std::nullopt;
    if (own.call == Call::shuffle) {
      answer += own.other == thread % 32 ? other.value : 0;
    } else if (own.call == Call::sum) {
      answer += other.value;
    } else if (own.call == Call::match ? other.value == own.value : other.value != 0) {
      answer += bit;
    }
  }
  return answer;
}

/// Runs every thread from its start, again and again, and answers the calls whose partners have all come.
void run_model(unsigned (*program)(unsigned, InModel), unsigned number, unsigned* results) {
  std::vector<std::vector<unsigned>> answers(threads);
  std::vector<unsigned> published(threads);
  for (bool has_moved = true; has_moved;) {
    std::vector<Request> requests(threads);
    for (unsigned me = 0; me < threads; ++me)
      results[me] = program(number, {me, answers[me].data(), answers[me].size(), &requests[me]});
    has_moved = false;
    for (unsigned me = 0; me < threads; ++me) {
      if (!requests[me].is_made || requests[me].call == Call::trade) continue;
      const std::optional<unsigned> answer = answer_in_warp(requests, me);
      if (answer) answers[me].push_back(*answer), has_moved = true;
    }
    if (has_moved) continue;
    for (unsigned me = 0; me < threads; ++me) {
      CHECK(!requests[me].is_made || requests[me].call == Call::trade);
      if (requests[me].is_made) published[me] = requests[me].value;
    }
    for (unsigned me = 0; me < threads; ++me) {
      if (requests[me].is_made) answers[me].push_back(published[requests[me].other]), has_moved = true;
    }
  }
}

template <unsigned seed>
void compare() {
  constexpr unsigned blocks = 16;
  std::vector<unsigned> expected(std::size_t{blocks} * threads);
  for (unsigned number = 0; number < blocks; ++number)
    run_model(run_thread<seed, InModel>, number, &expected[std::size_t{number} * threads]);
  const check::Buffer<unsigned> results(expected.size());
  run_block<seed><<<blocks, dim3(6, 4, 3)>>>(results.get());
  check::equal(results.read(), expected, ("the results of seed " + std::to_string(seed)).c_str(), __FILE__,
               __LINE__);
}

template <unsigned... seeds>
void compare_all() {
  (compare<seeds>(), ...);
}

TEST(RandomKernelsWithWarpFunctionsAgreeWithASequentialModel) { compare_all<RANDOM_WARP_SEEDS>(); }

}  // namespace random_warps
