// Runs a kernel that the installed capstan-hipcc has compiled.
#include <hip/hip_runtime.h>

__global__ void number(unsigned* values) { values[threadIdx.x] = threadIdx.x; }

int main() {
  unsigned* values = nullptr;
  if (hipMallocManaged(&values, 4 * sizeof(unsigned)) != hipSuccess) return 1;
  number<<<1, 4>>>(values);
  return hipDeviceSynchronize() == hipSuccess && values[3] == 3 ? 0 : 1;
}
