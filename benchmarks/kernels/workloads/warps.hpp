#pragma once

// Kernels with warp functions, which only HIP and CUDA have in this form. Each has a twin that computes the
// same through shared memory.

#include "reduction.hpp"
#include "scan.hpp"

namespace capstan::bench::kernels {

inline constexpr unsigned lanes = 32;
inline constexpr unsigned all_lanes = 0xFFFFFFFF;
inline constexpr unsigned warps_in_block = block_size / lanes;

/// As `ReductionKernel`. Only the first warp takes the second step. Without `is_fixed`, the compiler does not
/// know how many turns the loop has. With `is_broadcast`, the other warps wait for the sum.
template <bool is_fixed, bool is_broadcast = false>
struct ShuffleReductionKernel {
  using Shared = float[warps_in_block];

  DEVICE static float sum_of_warp(float value) {
    for (unsigned distance = (is_fixed ? lanes : min(lanes, blockDim.x)) / 2; distance > 0; distance /= 2)
      value += __shfl_down_sync(all_lanes, value, distance);
    return value;
  }

  DEVICE static void run(Thread thread, Shared& partial, float* sums, const float* values, unsigned count) {
    const unsigned t = thread.local().x;
    const unsigned i = thread.global().x;
    float sum = sum_of_warp(i < count ? values[i] : 0);
    if (t % lanes == 0) partial[t / lanes] = sum;
    thread.sync_block();
    if (t < lanes) sum = sum_of_warp(t < warps_in_block ? partial[t] : 0);
    if constexpr (is_broadcast) {
      if (t < lanes) sum = __shfl_sync(all_lanes, sum, 0);
      if (t < warps_in_block) partial[t] = sum;
      thread.sync_block();
      sum = partial[t / lanes];
    }
    if (t == 0) sums[thread.block().x] = sum;
  }
};

/// As `ScanKernel`. All threads make every call.
struct WarpScanKernel {
  using Shared = unsigned[warps_in_block];

  DEVICE static void run(Thread thread, Shared& totals, unsigned* sums, const unsigned* values,
                         unsigned count) {
    const unsigned t = thread.local().x;
    const unsigned i = thread.global().x;
    unsigned sum = i < count ? values[i] : 0;
    for (unsigned distance = 1; distance < lanes; distance *= 2) {
      const unsigned earlier = __shfl_up_sync(all_lanes, sum, distance);
      if (t % lanes >= distance) sum += earlier;
    }
    if (t % lanes == lanes - 1) totals[t / lanes] = sum;
    thread.sync_block();
    for (unsigned warp = 0; warp < t / lanes; ++warp) sum += totals[warp];
    if (i < count) sums[i] = sum;
  }
};

/// Moves the odd values of each 32 to their front, in order. The count is a multiple of the block's size.
template <bool by_ballot>
struct CompactionKernel {
  using Shared = unsigned[by_ballot ? 1 : block_size];

  DEVICE static void run(Thread thread, Shared& flags, unsigned* kept, const unsigned* values) {
    const unsigned t = thread.local().x;
    const unsigned i = thread.global().x;
    const unsigned value = values[i];
    unsigned place = i - t % lanes;
    if constexpr (by_ballot) {
      place += static_cast<unsigned>(
          __popc(__ballot_sync(all_lanes, static_cast<int>(value % 2)) & ((1U << t % lanes) - 1)));
    } else {
      flags[t] = value % 2;
      thread.sync_block();
      for (unsigned other = t - t % lanes; other < t; ++other) place += flags[other];
    }
    if (value % 2 != 0) kept[place] = value;
  }
};

template <bool by_ballot>
class Compaction final : public Workload {
 public:
  using Workload::Workload;

  void verify() override {
    for (const unsigned warp : sample(count_ / lanes)) {
      unsigned place = warp * lanes;
      for (unsigned i = warp * lanes; i < (warp + 1) * lanes; ++i) {
        if (input(i) % 2 != 0) check(i, read(kept_, place++), input(i));
      }
    }
  }

 private:
  void submit() override { launch<CompactionKernel<by_ballot>>(one_thread_each(count_), kept_, values_); }

  static constexpr Integers input{1, 1000};
  unsigned count_ = full_or_small(1U << 26U, 1024);
  unsigned* kept_ = zeros<unsigned>(count_);
  const unsigned* values_ = generate<unsigned>(count_, input);
};

}  // namespace capstan::bench::kernels
