// Kernels with random branches, loops and returns around their barriers, compared with a sequential model.

#include "check.hpp"

#include <utility>

namespace random_barriers {

constexpr unsigned threads = 24;

__host__ __device__ constexpr unsigned draw(unsigned seed, unsigned which) {
  const unsigned mixed = (seed + which * 0x9E3779B9) * 0x85EBCA6B;
  return (mixed ^ mixed >> 15) * 0xC2B2AE35 >> 8;
}

struct Values {
  unsigned common;  ///< The same for all threads of a block, until they part.
  unsigned own;
};

enum class Flow { next, leave_loop, end };

/// A piece of a program. With `diverges`, some conditions differ between threads. `trade(value, other)` gives
/// what the thread `other` passed to its own latest call.
template <unsigned seed, int depth, bool diverges, class Trade>
__host__ __device__ __forceinline__ Flow run(Values& values, Trade& trade) {
  constexpr unsigned kind = depth > 3 ? 4 : draw(seed, 0) % (depth == 0 ? 3 : 8);
  const unsigned choice =
      (diverges && draw(seed, 1) % 3 == 0 ? values.own : values.common) + draw(seed, 2) % 16;
  if constexpr (kind == 0) {
    values.common = values.common * 5 + draw(seed, 3) % 8;
  } else if constexpr (kind == 1 || kind == 3) {
    values.own += trade(values.own * 3, (values.own + draw(seed, 3)) % threads);
  } else if constexpr (kind == 2) {
    if (choice % 5 == 0) return draw(seed, 3) % 2 == 0 ? Flow::end : Flow::leave_loop;
  } else if constexpr (kind == 4 || kind == 5) {
    const Flow flow = run<draw(seed, 4), depth - 1, diverges>(values, trade);
    return flow != Flow::next ? flow : run<draw(seed, 5), depth - 1, diverges>(values, trade);
  } else if constexpr (kind == 6) {
    return choice % 3 != 0 ? run<draw(seed, 4), depth - 1, diverges>(values, trade)
                           : run<draw(seed, 5), depth - 1, diverges>(values, trade);
  } else {
    for (unsigned turn = 0; turn < choice % 4; ++turn) {
      values.common += turn;
      const Flow flow = run<draw(seed, 4), depth - 1, diverges>(values, trade);
      if (flow == Flow::end) return flow;
      if (flow == Flow::leave_loop) break;
    }
  }
  return Flow::next;
}

template <unsigned seed, class Trade>
__host__ __device__ unsigned run_thread(unsigned block, unsigned me, Trade trade) {
  Values values{block, me * 77 + 1};
  values.own += trade(me, threads - 1 - me);
  run<seed, 6, seed % 2 != 0>(values, trade);
  return values.own + values.common;
}

#ifdef __NVCC__  // Its `__syncthreads` hangs where the lanes of a warp come to different ones.
#define MEET() __barrier_sync(0)
#else
#define MEET() __syncthreads()
#endif

struct TradeInBlock {
  unsigned* published;

  __host__ __device__ unsigned operator()([[maybe_unused]] unsigned value, unsigned other) const {
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
    published[threadIdx.x] = value;
    MEET();
    other = published[other];
    MEET();
#endif
    return other;
  }
};

template <unsigned seed>
__global__ void run_block(unsigned* results) {
  __shared__ unsigned published[threads];
  results[blockIdx.x * threads + threadIdx.x] =
      run_thread<seed>(blockIdx.x, threadIdx.x, TradeInBlock{published});
}

/// Answers from the rounds that are known, and notes the value for the first that is not.
struct TradeInModel {
  const unsigned (*rounds)[threads];
  unsigned known;
  unsigned* note;
  bool* goes_on;
  unsigned calls = 0;

  __host__ __device__ unsigned operator()(unsigned value, unsigned other) {
    if (calls == known) *note = value, *goes_on = true;
    return calls++ < known ? rounds[calls - 1][other] : 0;
  }
};

/// Runs all threads from their start, once for each round.
template <unsigned seed>
void run_model(unsigned block, unsigned* results) {
  std::vector<unsigned> rounds;
  std::vector<unsigned> published(threads);
  for (bool goes_on = true; std::exchange(goes_on, false);
       rounds.insert(rounds.end(), published.begin(), published.end())) {
    const auto* known = reinterpret_cast<const unsigned(*)[threads]>(rounds.data());
    for (unsigned me = 0; me < threads; ++me)
      results[me] = run_thread<seed>(
          block, me,
          TradeInModel{known, static_cast<unsigned>(rounds.size() / threads), &published[me], &goes_on});
  }
}

template <unsigned seed>
void compare() {
  constexpr unsigned blocks = 16;
  std::vector<unsigned> expected(std::size_t{blocks} * threads);
  for (unsigned block = 0; block < blocks; ++block)
    run_model<seed>(block, &expected[std::size_t{block} * threads]);
  const check::Buffer<unsigned> results(expected.size());
  run_block<seed><<<blocks, threads>>>(results.get());
  check::equal(results.read(), expected, ("the results of seed " + std::to_string(seed)).c_str(), __FILE__,
               __LINE__);
}

template <unsigned... seeds>
void compare_all() {
  (compare<seeds>(), ...);
}

TEST(RandomKernelsWithBarriersAgreeWithASequentialModel) { compare_all<1, 7, 8, 11, 17>(); }

}  // namespace random_barriers
