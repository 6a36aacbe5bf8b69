#include "check.hpp"

namespace atomics {

constexpr int block_count = 8;
constexpr int block_size = 64;
constexpr int count = block_count * block_size;

template <class T>
__global__ void combine(T* cells, T high_bit) {
  const T id = static_cast<T>(blockIdx.x) * block_size + static_cast<T>(threadIdx.x);
  atomicMin(&cells[0], id | high_bit);
  atomicMax(&cells[1], id % 2 == 0 ? id : id | high_bit);
  atomicAdd(&cells[2], id + high_bit / count);
  atomicAnd(&cells[3], ~(id & 5));
  atomicOr(&cells[4], id & 5);
  atomicXor(&cells[5], id == 3 ? 0 : id);
  atomicAdd(&cells[7], atomicExch(&cells[6], 1));
  for (T seen = 0, assumed = 1; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(&cells[8], assumed, assumed + 2);
  }
}

template <class T>
void check_integers() {
  const T high_bit = static_cast<T>(1ULL << (8 * sizeof(T) - 1));
  const T sum = static_cast<T>(count * (count - 1) / 2) + high_bit;
  const bool is_signed = std::is_signed_v<T>;
  const check::Buffer<T> cells(std::vector<T>{9, 0, 0, 15, 8, 0, 100, 0, 0});
  combine<<<block_count, block_size>>>(cells.get(), high_bit);
  CHECK_EQ(cells.read(),
           std::vector<T>{is_signed ? high_bit : 9, is_signed ? count - 2 : high_bit | (count - 1), sum, 10,
                          13, 3, 1, 100 + count - 1, 2 * count});
}

TEST(IntegerAtomicsLoseNoUpdateAndKnowTheirSign) {
  check_integers<int>();
  check_integers<unsigned>();
  check_integers<unsigned long long>();
}

template <class T>
__global__ void add_in_two_steps(T* total) {
  __shared__ T in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  atomicAdd_block(&in_block, T(0.25));
  __syncthreads();
  atomicAdd(total, in_block);
}

TEST(RealAtomicsWorkOnSharedAndGlobalMemory) {
  const check::Buffer<float> single(1);
  const check::Buffer<double> twice(std::vector<double>{1e15});
  add_in_two_steps<<<block_count, block_size>>>(single.get());
  add_in_two_steps<<<block_count, block_size>>>(twice.get());
  CHECK_EQ(single.read()[0], count * block_size / 4.0F);
  CHECK_EQ(twice.read()[0], 1e15 + count * block_size / 4.0);
}

__global__ void wrap(unsigned* cells) {
  atomicInc(&cells[0], 9);
  atomicDec(&cells[1], 9);
  atomicSub(&cells[2], 1);
}

TEST(IncrementsAndDecrementsWrapAtTheirLimit) {
  const check::Buffer<unsigned> cells(3);
  wrap<<<block_count, block_size>>>(cells.get());
  CHECK_EQ(cells.read(), std::vector<unsigned>{count % 10, 10 - count % 10, 0U - count});
}

}  // namespace atomics
