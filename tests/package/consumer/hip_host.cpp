// Uses HIP's runtime API from an ordinary compiler.
#include <hip/hip_runtime_api.h>

#include <cstdio>

int main() {
  int* memory = nullptr;
  int value = 0;
  if (hipMalloc(&memory, sizeof(int)) != hipSuccess || hipMemset(memory, 1, sizeof(int)) != hipSuccess ||
      hipMemcpy(&value, memory, sizeof(int), hipMemcpyDeviceToHost) != hipSuccess) {
    std::puts(hipGetErrorString(hipGetLastError()));
    return 1;
  }
  return value == 0x01010101 && hipFree(memory) == hipSuccess ? 0 : 1;
}
