#pragma once

#include <capstan/detail/api.hpp>
#include <capstan/detail/handle.hpp>
#include <capstan/device_properties.hpp>
#include <capstan/image.hpp>
#include <capstan/range.hpp>
#include <capstan/result.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace capstan {

class Program;

/// The memory that a launch may touch.
enum class Reach {
  /// Every allocation of the context that is live at the launch and that the device can use, as when the
  /// kernel loads pointers from memory.
  any,
  /// The allocations that pointer arguments, pointers inside struct arguments and
  /// `LaunchConfig::also_reaches` point into.
  arguments,
};

/// What a kernel's parameter takes.
enum class ParameterKind {
  pointer,  ///< A pointer to global or constant memory.
  local,    ///< A `LocalMemory`.
  value,    ///< A scalar, a vector or a struct.
  opaque,   ///< A pipe, a queue or another object that Capstan cannot pass.
  image,    ///< An `Image`.
  sampler,  ///< A `Sampler`.
};

/// One parameter of a kernel.
struct Parameter {
  ParameterKind kind = ParameterKind::value;  ///< What its argument must be.
  std::optional<std::size_t> size;            ///< The bytes of a value, where the program tells.
  std::optional<std::size_t> alignment{};     ///< Of a value whose size SPIR-V tells.
  std::optional<ImageType> image_type{};      ///< Of an image.
  bool is_written = false;                    ///< It is an image that the kernel may write.

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// Where a pointer lies inside a value argument.
struct InnerPointer {
  std::size_t parameter = 0;  ///< The index of the parameter.
  std::size_t offset = 0;     ///< In bytes.
};

/// A kernel's needs and limits on its device.
struct KernelProperties {
  std::size_t parameter_count = 0;                ///< The arguments that a launch gives.
  std::size_t max_work_group_size = 0;            ///< In work-items, as the driver reports it.
  std::size_t preferred_work_group_multiple = 0;  ///< Groups of a multiple of this size run best.
  Range required_work_group_size;                 ///< Three dimensions if the kernel fixes it, else none.
  std::uint64_t local_memory_bytes = 0;           ///< For one work-group, without `LocalMemory` arguments.
  std::uint64_t private_memory_bytes = 0;         ///< For one work-item.
  std::uint32_t max_sub_group_size = 0;           ///< Zero if the device has no sub-groups, as is the next.
  std::uint32_t max_sub_groups = 0;               ///< In one work-group.
  std::uint32_t required_sub_group_size = 0;      ///< Zero unless the kernel fixes it, as is the next.
  std::uint32_t required_sub_groups = 0;          ///< In one work-group.
  std::string attributes{};  ///< As the source declared them, where the driver keeps them.

  /// Groups above `max_work_group_size` may run too, and only a launch tells. NVIDIA's driver reports 256 for
  /// every kernel.
  bool may_take_larger_groups = false;
};

/// An entry point of a program. It holds no arguments: any number of threads may launch it at once.
class CAPSTAN_API Kernel : public detail::Handle<core::Kernel> {
 public:
  /// The entry point's name.
  [[nodiscard]] const std::string& name() const;

  /// The program that it is of.
  [[nodiscard]] Program program() const;

  /// Its device's backend.
  [[nodiscard]] Backend backend() const;

  /// Whether it was made from a native handle.
  [[nodiscard]] bool is_imported() const;

  /// Its needs and limits.
  [[nodiscard]] const KernelProperties& properties() const;

  /// The parameters in order. Some drivers cannot tell them for a native binary.
  ///
  /// To learn the parameters of OpenCL C, Capstan may compile the source a second time, and the kernel cache
  /// keeps the answer. It does so on NVIDIA if a kernel has no parameters, and on other drivers if a
  /// parameter is a struct or has a typedef's name.
  [[nodiscard]] Result<std::vector<Parameter>> parameters() const;

  /// `Reach::arguments` if the kernel's SPIR-V, or on NVIDIA its binary, proves that it needs no more.
  /// Launches then narrow to it, unless a pointer that the kernel takes is in no allocation.
  ///
  /// An address in a `ulong` member of a struct argument counts as a pointer. If such a member is zero, that
  /// launch is not narrowed.
  [[nodiscard]] Reach reach() const;

  /// With `Reach::arguments`, every place in its value arguments that it takes a pointer from.
  [[nodiscard]] std::vector<InnerPointer> inner_pointers() const;

  /// The registers that each work-item takes, on a device with `DeviceProperties::compute_unit`. The first
  /// query assembles the kernel again, unless the kernel cache has the answer.
  [[nodiscard]] Result<std::uint32_t> registers() const;

  /// How many work-groups of this size a compute unit runs at a time, if each has a `LocalMemory` argument of
  /// `local_bytes`. Zero if such a group cannot be launched. It needs `registers`, and makes
  /// any build that such a launch would make: see `DeviceProperties::extended_local_memory_bytes`.
  [[nodiscard]] Result<std::size_t> resident_groups(std::size_t work_items,
                                                    std::size_t local_bytes = 0) const;

 private:
  friend struct detail::Access;
  using Handle::Handle;
};

}  // namespace capstan
