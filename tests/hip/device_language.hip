// C++ in kernels, and what they take as arguments.

#include "check.hpp"

#include <algorithm>
#include <complex>
#include <cstring>
#include <limits>

namespace language {

struct Nothing {};

struct View {
  char tag;
  const int* values;
  short picks[3];
};

enum class Colour : unsigned char { red = 200 };

__global__ void take_everything(bool yes, signed char small, Nothing, float4 vector, short medium, View view,
                                bool no, std::size_t large, double3 triple, Colour colour, const int* null,
                                double* seen) {
  const double values[] = {yes ? 1.0 : 0.0,
                           1.0 * small,
                           vector.w,
                           1.0 * medium,
                           1.0 * view.tag,
                           1.0 * view.values[view.picks[2]],
                           no ? 1.0 : 0.0,
                           static_cast<double>(large),
                           triple.z,
                           static_cast<double>(colour),
                           null == nullptr ? 1.0 : 0.0};
  memcpy(seen, values, sizeof(values));
}

TEST(ArgumentsOfEverySizeAndAlignmentArrive) {
  const check::Buffer<int> values(std::vector<int>{10, 20, 30});
  const check::Buffer<double> seen(11);
  take_everything<<<1, 1>>>(true, -3, {}, make_float4(1, 2, 3, 4), -300, {'v', values.get(), {0, 0, 2}},
                            false, std::size_t{5} << 32, make_double3(6, 7, 8), Colour::red, nullptr,
                            seen.get());
  CHECK_EQ(seen.read(), std::vector<double>{1, -3, 4, -300, 'v', 30, 0, 5 * 4294967296.0, 8, 200, 1});
}

template <class... Values>
__global__ void add_all(int* sum, Values... values) {
  *sum = (values + ...);
}

template <int... values>
int sum_on_device(std::integer_sequence<int, values...>) {
  const check::Buffer<int> sum(1);
  add_all<<<1, 1>>>(sum.get(), values...);
  return sum.read()[0];
}

TEST(AKernelTakesFortyArguments) {
  CHECK_EQ(sum_on_device(std::make_integer_sequence<int, 40>{}), 39 * 40 / 2);
}

template <class Function>
__global__ void for_each_thread(Function function) {
  function(threadIdx.x);
}

struct Scaler {
  int factor;
  int* results;
  __device__ void operator()(unsigned i) const { results[i] += factor * static_cast<int>(i); }
};

TEST(AKernelTakesFunctorsAndLambdas) {
  const check::Buffer<int> buffer(3);
  int* results = buffer.get();
  hipLaunchKernelGGL(HIP_KERNEL_NAME(for_each_thread<Scaler>), 1, 3, 0, nullptr, Scaler{7, results});
  for_each_thread<<<1, 3>>>([=] __device__(unsigned i) { results[i] += 100; });
  CHECK_EQ(buffer.read(), std::vector<int>{100, 107, 114});
}

struct Counts {
  int values[8];
  Counts* next;
};

__global__ void count_in_parameter(Counts counts, int i, int* results) {
  counts.values[i] += static_cast<int>(threadIdx.x);
  __syncthreads();
  results[threadIdx.x] = counts.values[i & 7] + counts.next->values[0];
}

__device__ __attribute__((noinline)) void count(Counts& counts, int i) { ++counts.values[i]; }

__device__ __attribute__((noinline)) int count_in_copy(Counts counts, int i) {
  count(counts, i);
  return counts.values[i];
}

__global__ void count_in_callees(Counts counts, int i, int* results) {
  count(counts, i);
  const int copied = count_in_copy(counts, i);
  results[threadIdx.x] = 100 * copied + counts.values[i];
}

TEST(EachThreadWritesToItsOwnCopyOfAStructParameter) {
  const check::Buffer<Counts> next(std::vector<Counts>{{{100}, nullptr}});
  const Counts counts{{0, 10, 20}, next.get()};
  const check::Buffer<int> buffer(3);
  int* results = buffer.get();
  count_in_parameter<<<1, 3>>>(counts, 2, results);
  CHECK_EQ(buffer.read(), std::vector<int>{120, 121, 122});
  count_in_callees<<<1, 3>>>(counts, 2, results);
  CHECK_EQ(buffer.read(), std::vector<int>{2221, 2221, 2221});
  for_each_thread<<<1, 3>>>([=, own = counts] __device__(unsigned i) mutable {
    for (unsigned j = 0; j <= i; ++j) ++own.values[j];
    results[i] = own.values[0] + own.values[i];
  });
  CHECK_EQ(buffer.read(), std::vector<int>{2, 12, 22});
}

/// Shapes that the optimiser turns into narrow integers, tables and blocks out of order.
__host__ __device__ unsigned tangle(unsigned seed) {
  unsigned history[16] = {};
  unsigned sum = 0;
  for (unsigned i = 0; i < seed; ++i) sum += i * i;
  for (unsigned step = 0; step < 40; ++step) {
    switch (seed & 7) {
      case 0:
      case 3:
        continue;
      case 1:
        sum ^= seed << 9 | seed >> 23;
        break;
      case 2:
        while (sum % 5 != 0) ++sum;
        break;
      case 5:
        if (step > 30) return sum;
        [[fallthrough]];
      default:
        history[sum % 16] += std::max(step, 9U);
    }
    seed = seed * 29 + 1 + history[step % 16];
  }
  return sum;
}

__global__ void run_tangle(unsigned* results) { results[threadIdx.x] = tangle(threadIdx.x); }

TEST(LoopsAndSwitchesComputeWhatTheHostDoes) {
  const check::Buffer<unsigned> results(64);
  run_tangle<<<1, 64>>>(results.get());
  std::vector<unsigned> expected(64);
  for (unsigned seed = 0; seed < 64; ++seed) expected[seed] = tangle(seed);
  CHECK_EQ(results.read(), expected);
}

/// Idioms that the optimiser turns into intrinsics.
__host__ __device__ unsigned idioms(unsigned a, unsigned b, unsigned shift) {
  const unsigned overflows = a != 0 && a * b / a != b ? 1 : 0;
  const unsigned left = shift == 0 ? a : a << shift | b >> (32 - shift);
  const unsigned right = shift == 0 ? b : a << (32 - shift) | b >> shift;
  const unsigned swapped = a << 24 | (a & 0xFF00) << 8 | (a >> 8 & 0xFF00) | a >> 24;
  return overflows + 3 * left + 5 * right + 7 * swapped + (a > b ? a - b : 0);
}

__global__ void run_idioms(const uint3* cases, unsigned* results) {
  const uint3 given = cases[threadIdx.x];
  results[threadIdx.x] = idioms(given.x, given.y, given.z);
}

TEST(OverflowChecksAndFunnelShiftsComputeWhatTheHostDoes) {
  const std::vector<uint3> cases{{0, 9, 0}, {6, 9, 0}, {0x10000, 0x10000, 1}, {0x12345678, 0x9ABCDEF0, 31}};
  const check::Buffer<uint3> given(cases);
  const check::Buffer<unsigned> results(cases.size());
  run_idioms<<<1, 4>>>(given.get(), results.get());
  std::vector<unsigned> expected(cases.size());
  std::transform(cases.begin(), cases.end(), expected.begin(),
                 [](uint3 one) { return idioms(one.x, one.y, one.z); });
  CHECK_EQ(results.read(), expected);
}

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float4) == 16 && alignof(uchar2) == 2);

__global__ void swizzle(const float4* in, int3* out) {
  const float4 vector = in[threadIdx.x];
  out[threadIdx.x] =
      make_int3(static_cast<int>(vector.w), static_cast<int>(vector.y), static_cast<int>(vector.x));
}

TEST(VectorsHaveTheHostsLayout) {
  const check::Buffer<float4> in(std::vector<float4>{{1, 2, 3, 4}, {5, 6, 7, 8}});
  const check::Buffer<int> out(6);
  swizzle<<<1, 2>>>(in.get(), reinterpret_cast<int3*>(out.get()));
  CHECK_EQ(out.read(), std::vector<int>{4, 2, 1, 8, 6, 5});
}

#ifndef __NVCC__  // CUDA has neither of these.

__global__ void use_operators(float4* real, int2* whole) {
  *real = -(2 * *real + make_float4(1, 1, 1, 1)) / 2;
  *whole <<= 2;
  *whole = (~*whole & 0xFF) - make_int2(*whole == *whole, *whole != *whole);
}

TEST(VectorOperatorsWorkOnEachElement) {
  const check::Buffer<float4> real(std::vector<float4>{{1, 2, 3, 4}});
  const check::Buffer<int2> whole(std::vector<int2>{{1, 2}});
  use_operators<<<1, 1>>>(real.get(), whole.get());
  CHECK(real.read()[0] == make_float4(-1.5F, -2.5F, -3.5F, -4.5F));
  CHECK(whole.read()[0] == make_int2(250, 247));
}

__host__ __device__ std::complex<double> mix(std::complex<double> z) {
  return std::exp(z) * z / std::conj(z) + std::abs(z) + std::sqrt(z);
}

__global__ void run_mix(std::complex<double>* z) { *z = mix(*z); }

TEST(ComplexNumbersWorkInKernels) {
  const check::Buffer<std::complex<double>> z(std::vector<std::complex<double>>{{0.5, -2}});
  run_mix<<<1, 1>>>(z.get());
  CHECK(std::abs(z.read()[0] - mix({0.5, -2})) < 1e-12);
}

#endif

}  // namespace language
