// __device__ and __constant__ variables, and the calls that take symbols.

#include "check.hpp"

namespace variables {

struct Entry {
  char tag;
  double weight;
  const short* place;
};

__constant__ float coefficients[4] = {1, 2, 3, 4};
__device__ int counter;
__device__ short digits[3] = {7, -8, 9};
__device__ Entry entries[2] = {{'a', 0.5, &digits[2]}, {'b', 1.5, digits + 1}};
__device__ __align__(512) unsigned char large[1 << 20];
static __device__ int scale = 3;

template <class T>
__device__ T typed = T(5);

__device__ __noinline__ float polynomial(float x) {
  float sum = 0;
  for (const float coefficient : coefficients) sum = sum * x + coefficient;
  return sum * static_cast<float>(scale);
}

__global__ void evaluate(float* result) {
  *result = polynomial(10);
  atomicAdd(&counter, 1);
}

TEST(KernelsSeeInitialValuesAndThenWhatWasCopiedToSymbols) {
  const check::Buffer<float> result(1);
  evaluate<<<1, 1>>>(result.get());
  CHECK_EQ(result.read()[0], 3 * 1234.0F);

  const float middle[] = {7, 8};
  const int one = 1;
  CHECK_OK(hipMemcpyToSymbol(coefficients, middle, sizeof(middle), sizeof(float)));
  CHECK_OK(hipMemcpyToSymbolAsync(scale, &one, sizeof(one), 0, hipMemcpyHostToDevice));
  evaluate<<<1, 1>>>(result.get());
  CHECK_EQ(result.read()[0], 1784.0F);

  int launches = 0;
  CHECK_OK(hipMemcpyFromSymbolAsync(&launches, counter, sizeof(launches), 0, hipMemcpyDeviceToHost));
  CHECK_OK(hipDeviceSynchronize());
  CHECK_EQ(launches, 2);
}

__global__ void follow_entries(double* results) {
  static const int primes[] = {2, 3, 5, 7};
  const char* const words[] = {"yes", "no"};
  const Entry& entry = entries[threadIdx.x];
  results[threadIdx.x] = entry.weight * *entry.place + entry.tag + primes[threadIdx.x + 2] +
                         words[threadIdx.x][1] + typed<double>;
}

TEST(InitialValuesHoldStructsStringsAndAddressesOfOtherVariables) {
  const check::Buffer<double> results(2);
  follow_entries<<<1, 2>>>(results.get());
  CHECK_EQ(results.read(), std::vector<double>{4.5 + 'a' + 5 + 'e' + 5, -12.0 + 'b' + 7 + 'o' + 5});
}

__global__ void add_through_pointer(unsigned char* pointer) { pointer[sizeof(large) - 1] += large[0] + 1; }

TEST(ASymbolsAddressIsDeviceMemoryThatStartsAsZeros) {
  void* address = nullptr;
  std::size_t size = 0;
  CHECK_OK(hipGetSymbolAddress(&address, large));
  CHECK_OK(hipGetSymbolSize(&size, large));
  CHECK_EQ(size, sizeof(large));
  CHECK(reinterpret_cast<std::size_t>(address) % 256 == 0);

  CHECK_OK(hipMemset(address, 41, 1));
  add_through_pointer<<<1, 1>>>(static_cast<unsigned char*>(address));
  std::vector<unsigned char> bytes(size, 1);
  CHECK_OK(hipMemcpyFromSymbol(bytes.data(), large, size));
  std::vector<unsigned char> expected(size);
  expected.front() = 41;
  expected.back() = 42;
  CHECK_EQ(bytes, expected);
}

__device__ int per_device = 11;

TEST(EachDeviceHasItsOwnVariables) {
  int count = 0;
  CHECK_OK(hipGetDeviceCount(&count));
  if (count < 2) SKIP("there is one device");
  int value = 12;
  CHECK_OK(hipMemcpyToSymbol(per_device, &value, sizeof(value)));
  CHECK_OK(hipSetDevice(1));
  const hipError_t status = hipMemcpyFromSymbol(&value, per_device, sizeof(value));
  CHECK_OK(hipSetDevice(0));
  CHECK_OK(status);
  CHECK_EQ(value, 11);
}

TEST(ACopyPastASymbolOrWithAnotherAddressIsRefused) {
  static int on_host = 0;
  short values[4] = {};
  CHECK_EQ(hipMemcpyToSymbol(digits, values, sizeof(values)), hipErrorInvalidValue);
  CHECK_EQ(hipMemcpyFromSymbol(values, digits, 4, 4), hipErrorInvalidValue);
  CHECK_EQ(hipMemcpyToSymbol(digits, values, 2, 0, hipMemcpyDeviceToHost), hipErrorInvalidMemcpyDirection);
  CHECK_EQ(hipMemcpyToSymbol(on_host, values, 2), hipErrorInvalidSymbol);
  CHECK_OK(hipMemcpyFromSymbol(values, digits, sizeof(digits)));
  CHECK(values[0] == 7 && values[1] == -8 && values[2] == 9);
}

}  // namespace variables
