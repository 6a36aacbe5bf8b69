// Shares a queue and memory with CLBlast: Capstan copies two matrices in, CLBlast multiplies them where they
// lie, and Capstan copies the product out. The host waits once, at the end.
#include <capstan/capstan.hpp>
#include <capstan/opencl.hpp>

#include <clblast.h>

#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace cs = capstan;

namespace {

// C is m by n, A is m by k and B is k by n, all by rows.
constexpr std::size_t m = 48;
constexpr std::size_t n = 40;
constexpr std::size_t k = 56;

constexpr int cannot_share = 77;  ///< The exit status that test runners take for a skip.

using Buffer = std::unique_ptr<std::remove_pointer_t<cl_mem>, decltype(&clReleaseMemObject)>;

/// A buffer whose storage is the driver allocation itself, or null if the driver makes none. OpenCL promises
/// one for SVM. For USM it does not, so the driver must confirm it.
Buffer buffer_over(const cs::Device& device, const cs::NativeMemory& memory) {
  Buffer buffer{clCreateBuffer(cs::opencl::native_context(device), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                               memory.size, memory.base, nullptr),
                clReleaseMemObject};
  if (buffer && device.capabilities().memory_model == cs::MemoryModel::usm) {
    cl_bool shares = CL_FALSE;
    const cl_int status =
        clGetMemObjectInfo(buffer.get(), CL_MEM_USES_SVM_POINTER, sizeof shares, &shares, nullptr);
    if (status != CL_SUCCESS || shares == CL_FALSE) buffer.reset();
  }
  return buffer;
}

/// Small whole numbers, so that the product is exact in any order of summing.
std::vector<float> make_matrix(std::size_t size, std::size_t period) {
  std::vector<float> matrix(size);
  for (std::size_t i = 0; i < size; ++i) matrix[i] = static_cast<float>(i % period) - 4;
  return matrix;
}

std::vector<float> multiply_on_host(const std::vector<float>& a, const std::vector<float>& b) {
  std::vector<float> c(m * n);
  for (std::size_t row = 0; row < m; ++row) {
    for (std::size_t column = 0; column < n; ++column) {
      for (std::size_t i = 0; i < k; ++i) c[row * n + column] += a[row * k + i] * b[i * n + column];
    }
  }
  return c;
}

}  // namespace

int main() try {
  const cs::Device device = cs::Device::select();
  if (device.backend() != cs::Backend::opencl) {
    std::cout << device.name() << " cannot share memory with CLBlast, which needs an OpenCL device\n";
    return cannot_share;
  }

  // CLBlast takes buffers and offsets. Buffers over the same memory must not overlap, and blocks of a pool
  // may share a driver allocation, so the three matrices are one block under one buffer.
  const cs::Allocation<float> matrices = device.allocate<float>(m * k + k * n + m * n);
  float* const a = matrices.data();
  float* const b = a + m * k;
  float* const c = b + k * n;
  const Buffer buffer = buffer_over(device, cs::opencl::native_memory(a).value());
  if (!buffer) {
    std::cout << device.name() << " cannot share memory with CLBlast: its driver makes no buffer over "
              << to_string(device.capabilities().memory_model) << " memory\n";
    return cannot_share;
  }

  const auto multiply = [&](cl_command_queue native) {
    const auto offset = [](const float* matrix) {
      return cs::opencl::native_memory(matrix)->offset / sizeof(float);
    };
    const clblast::StatusCode status = clblast::Gemm(
        clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, m, n, k, 1.0F,
        buffer.get(), offset(a), k, buffer.get(), offset(b), n, 0.0F, buffer.get(), offset(c), n, &native);
    if (status != clblast::StatusCode::kSuccess) {
      throw std::runtime_error{"clblast::Gemm returned " + std::to_string(static_cast<int>(status))};
    }
  };

  const std::vector<float> host_a = make_matrix(m * k, 11);
  const std::vector<float> host_b = make_matrix(k * n, 13);
  std::vector<float> product(m * n);

  const cs::Queue queue{device};
  queue.copy(a, host_a.data(), host_a.size());
  queue.copy(b, host_b.data(), host_b.size());
  queue.fill(c, 0.0F, product.size());
  cs::opencl::enqueue(queue, multiply, {.reach = cs::Reach::arguments, .uses = {matrices.data()}});
  queue.copy(product.data(), c, product.size());
  queue.finish();

  const bool right = product == multiply_on_host(host_a, host_b);
  std::cout << device.name() << ": CLBlast's " << m << " by " << n << " product "
            << (right ? "matches" : "differs from") << " the host's\n";
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "clblast_gemm: " << error.what() << '\n';
  return 1;
}
