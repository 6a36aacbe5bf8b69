#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

/// Ends the program if a HIP call fails.
#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__)

inline void check(hipError_t error, const char* call) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "%s: %s\n", call, hipGetErrorString(error));
  std::exit(EXIT_FAILURE);  // NOLINT(concurrency-mt-unsafe): only the main thread calls HIP.
}
