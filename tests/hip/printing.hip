// Kernels that print. A driver may do that from another process, so printing_test.sh reads the output. A
// failed assertion stays with the process, so that test is the last.

#include "check.hpp"

#include <cassert>
#include <cstdio>

#ifdef __NVCC__  // CUDA's printf has no z.
#define SIZE "%lu"
#else
#define SIZE "%zu"
#endif

__global__ void print_values(int number, long long large, float real) {
  if (number > 0) {
    printf("\n%d|%5u|%#x|%lld|" SIZE "|%.2f|%le|%c|%-4s|100%%\n", -number, 7U, 255, large, sizeof(large),
           real, 0.5, 'x', "a%");
  } else {
    printf("no arguments\n");
  }
}

TEST(PrintfFormatsAsOnTheHost) {
  print_values<<<1, 1>>>(3, -(1LL << 40), 1.25F);
  print_values<<<1, 1>>>(0, 0, 0);
  CHECK_OK(hipGetLastError());
  CHECK_OK(hipDeviceSynchronize());
}

__global__ void stay_below(unsigned limit) { assert(threadIdx.x % 100 < limit); }

TEST(AFailedAssertionIsPrintedAndFailsTheNextWait) {
  stay_below<<<1, 8>>>(8);
  CHECK_OK(hipDeviceSynchronize());
  stay_below<<<1, 8>>>(7);
  CHECK_EQ(hipDeviceSynchronize(), hipErrorAssert);
}
