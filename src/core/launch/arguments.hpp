#pragma once

#include "backends/seam.hpp"
#include "core/launch/replaced_kernels.hpp"
#include "core/memory/image.hpp"
#include "core/program/form.hpp"

#include <capstan/argument.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

/// Makes the argument for an image or a sampler, whose `data` is the core's object.
struct capstan::detail::ObjectArgument {
  static Argument make(ParameterKind kind, const core::DeviceObject* object) noexcept {
    return {kind, object, sizeof(void*)};
  }
};

namespace capstan::core {

class Device;
class Program;
struct EntryPoint;

/// Null unless it is an image or a sampler.
[[nodiscard]] inline const DeviceObject* object_of(const Argument& argument) noexcept {
  const bool is_object = argument.kind() == ParameterKind::image || argument.kind() == ParameterKind::sampler;
  return is_object ? static_cast<const DeviceObject*>(argument.data()) : nullptr;
}

/// What keeps the images and samplers of a launch that runs later.
using KeptObjects = std::vector<std::shared_ptr<const DeviceObject>>;

[[nodiscard]] KeptObjects keep_objects(std::span<const Argument> arguments);

/// One argument as the driver's kernel has it.
struct Binding {
  bool is_set = false;
  ParameterKind kind = ParameterKind::value;
  NumberKind number = NumberKind::unchecked;
  std::size_t size = 0;
  const void* pointer = nullptr;
  bool had_pointer = false;         ///< This kernel of the driver's has been given one that is not null.
  BlockPtr block;                   ///< What `pointer` reaches.
  RecycledVector<std::byte> value;  ///< Kept for its capacity too.
  /// An image or a sampler. The kernel must not keep it alive, so it is valid only during a launch, and each
  /// launch sets it again.
  const DeviceObject* object = nullptr;

  [[nodiscard]] Argument argument() const noexcept;

  /// Whether it is a pointer that was let through without a block.
  [[nodiscard]] bool is_foreign() const noexcept { return pointer != nullptr && block == nullptr; }
};

/// A kernel's current arguments. An argument that has not changed since the last launch costs a comparison:
/// no validation, no lookup and no driver call. It owns the driver's kernel. Not thread-safe.
class Arguments : Immovable {
 public:
  /// `entry` is one of the program's.
  Arguments(const Program& program, const EntryPoint& entry);

  /// The driver's kernels go once their launches are complete.
  ~Arguments();

  /// Setting arguments may replace it with one that has been told nothing else. `generation` then changes.
  [[nodiscard]] backend::Kernel& driver() const noexcept { return *driver_; }
  [[nodiscard]] std::uint32_t generation() const noexcept { return generation_; }

  [[nodiscard]] const KernelProperties& properties() const noexcept { return properties_; }

  /// What a list of arguments asks of its launch.
  struct Needs {
    std::size_t local_bytes = 0;
    bool has_foreign_pointer = false;
  };

  /// Validates and sets all of them.
  Needs bind(std::span<const Argument> arguments, bool allows_foreign_pointers);

  [[nodiscard]] Form form() const noexcept { return form_; }

  /// For a launch that `bind` has accepted: replaces the driver's kernel with one of that form, which has
  /// been built, and which has just the arguments.
  void renew(Form form) { renew(bindings_.size(), form); }

  /// Sets what `bindings` returned earlier, whose blocks may have been freed in queue order since.
  void restore(std::span<const Binding> saved, Form form);

  /// Has to be told of each launch of `driver()`.
  [[nodiscard]] ReplacedKernels& replaced() noexcept { return replaced_; }

  [[nodiscard]] const std::vector<Binding>& bindings() const noexcept { return bindings_; }

 private:
  void change(unsigned index, const Argument& argument, bool allows_foreign_pointers);
  void check(unsigned index, const Argument& argument) const;
  void check_object(unsigned index, const Argument& argument) const;
  void set(unsigned index, const Argument& argument, BlockPtr block);
  void set_value(unsigned index, const Argument& argument);
  void forget_blocks();
  void renew(std::size_t kept, Form form);
  void pass(unsigned index, const Argument& argument);
  void pass_local(unsigned index, const Argument& argument);

  const Program& program_;
  const EntryPoint& entry_;
  const Device& device_;
  std::shared_ptr<backend::Kernel> driver_;
  ReplacedKernels replaced_;
  const KernelProperties properties_;
  std::vector<Binding> bindings_;
  Form form_;  ///< Of the driver's kernel.
  std::uint32_t generation_ = 0;
  std::uint32_t peers_version_ = 0;  ///< When the blocks were checked.
};

}  // namespace capstan::core
