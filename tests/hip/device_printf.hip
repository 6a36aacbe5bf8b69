#include "check.hpp"

#include <cstdio>

namespace printing {

__global__ void print_values(int number, long long large, float real) {
  if (number > 0) {
    printf("%d|%5u|%#x|%lld|%zu|%.2f|%le|%c|%-4s|100%%\n", -number, 7U, 255, large, sizeof(large), real, 0.5,
           'x', "ab");
  } else {
    printf("no arguments\n");
  }
}

}  // namespace printing

// A driver may print from another process, so the test's runner looks for these lines.
TEST(PrintfFormatsAsOnTheHost) {
  printing::print_values<<<1, 1>>>(3, -(1LL << 40), 1.25F);
  printing::print_values<<<1, 1>>>(0, 0, 0);
  CHECK_OK(hipGetLastError());
  CHECK_OK(hipDeviceSynchronize());
}
