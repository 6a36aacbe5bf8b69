#pragma once

#include "code_object.hpp"
#include "report_buffer.hpp"

#include <capstan/kernel.hpp>
#include <capstan/operation.hpp>
#include <capstan/queue.hpp>

#include <hip/hip_runtime_api.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace capstan::hip {

class Device;
class Stream;

/// All of a launch but its kernel and arguments. It lasts for one call of `Stream::submit`.
struct Submission {
  Stream& stream;
  const Queue& queue;
  const LaunchConfig& config;
  std::size_t shared_bytes;
};

/// A `__global__` function, built for one device. Any number of threads may launch it at once.
/// `KernelInfo` says which parameters it has beside those of its source. A launch runs the function's sampled
/// form if it has one, and if each of its texture objects has an image. Limits hold for both forms.
class Function {
 public:
  using Slot = KernelInfo::Slot;

  static constexpr std::size_t no_bound = ~std::size_t{0};

  /// `variables` is the module's block on the device, or null for a kernel that does not take it.
  Function(Kernel kernel, const KernelInfo& info, std::byte* variables,
           std::unique_ptr<const Function> sampled_form = nullptr);

  [[nodiscard]] const Kernel& kernel() const noexcept { return kernel_; }

  /// The most threads that `__launch_bounds__` allows a block, or `no_bound`.
  [[nodiscard]] std::size_t max_threads() const noexcept { return max_threads_; }

  /// How many blocks a multiprocessor runs at a time, on a device whose compute units are known.
  [[nodiscard]] std::size_t active_blocks(std::size_t threads, std::size_t shared_bytes) const;

  /// What each thread takes, on such a device.
  [[nodiscard]] std::uint32_t registers() const;

  /// What each thread takes, on any device.
  [[nodiscard]] std::uint64_t private_bytes() const;

  /// What the program has set as `hipFuncAttributeMaxDynamicSharedMemorySize`. CUDA needs that for a launch
  /// with more than `sharedMemPerBlock`. As on AMD's GPUs, no launch here depends on it.
  void declare_dynamic_shared(int bytes) const noexcept { declared_dynamic_shared_.store(bytes); }
  [[nodiscard]] std::optional<int> declared_dynamic_shared() const noexcept {
    const int bytes = declared_dynamic_shared_.load();
    return bytes >= 0 ? std::optional{bytes} : std::nullopt;
  }

  /// Whether it may use a pointer that is in none of its arguments.
  [[nodiscard]] bool follows_pointers() const noexcept { return follows_pointers_; }

  /// The offsets in a packed buffer at which it may find a pointer. Where nothing is proven, that is any
  /// aligned word.
  [[nodiscard]] std::span<const std::size_t> pointer_places() const noexcept { return pointer_places_; }

  /// Where its parameters are in a packed buffer.
  [[nodiscard]] std::span<const Slot> slots() const noexcept { return slots_; }

  [[nodiscard]] bool takes_report() const noexcept { return takes_report_; }

  /// Whether a launch needs no buffer of its stream's, and so can be bound beforehand. A texture object
  /// may stand for another image by the time that a graph runs.
  [[nodiscard]] bool can_be_bound() const noexcept { return !takes_report_ && !needs_packing_; }

  /// A launch for a graph, of a function that `can_be_bound`. The values are packed.
  [[nodiscard]] Operation bound(const LaunchConfig& config, std::size_t shared_bytes,
                                std::span<const std::byte> buffer) const;

  /// Launches with a pointer to the value of each parameter, as `hipLaunchKernel` has them.
  void launch(const Submission& submission, void* const* values) const;

  /// Launches with the values laid out like a struct, as in `HIP_LAUNCH_PARAM_BUFFER_POINTER`.
  void launch_packed(const Submission& submission, std::span<const std::byte> buffer) const;

  /// The values as `launch_packed` takes them.
  [[nodiscard]] std::vector<std::byte> pack(void* const* values) const;

  /// The part of a buffer that holds the values. Fails if the buffer is too short.
  [[nodiscard]] std::span<const std::byte> checked(std::span<const std::byte> buffer) const;

 private:
  /// The variables, the report buffer and the dynamic shared memory.
  static constexpr std::size_t max_hidden_parameters = 3;

  template <class Locate>
  void launch_from(const Submission& submission, Locate locate) const;
  void launch_buffered(const Submission& submission, std::span<const std::byte> buffer) const;

  /// For a sampled form. It launches nothing, and returns false, unless the hardware can read every texture.
  bool try_launch_sampled(const Submission& submission, std::span<const std::byte> buffer) const;

  /// Adds the hidden arguments at `next`, where there is room for them, and launches.
  void submit(const Submission& submission, Argument* first, Argument* next) const;

  Kernel kernel_;
  std::vector<Slot> slots_;
  std::size_t packed_size_ = 0;
  std::vector<std::size_t> pointer_places_;
  std::byte* variables_;
  std::size_t max_threads_;
  bool is_buffered_;
  bool needs_packing_;  ///< It is buffered, or has a sampled form.
  bool takes_report_;
  ReportBuffer::Use report_use_;
  bool follows_pointers_;
  bool has_dynamic_shared_ = false;
  mutable std::atomic<int> declared_dynamic_shared_{-1};
  std::vector<KernelInfo::Texture> textures_;
  std::unique_ptr<const Function> sampled_form_;
};

/// The function behind a host stub or a handle, built on first use. It lasts until its module is unloaded.
/// A thread's repeated calls take no lock and allocate nothing.
const Function& function_of(const void* stub, const Device& device);
const Function& function_of(hipFunction_t handle, const Device& device);

}  // namespace capstan::hip
