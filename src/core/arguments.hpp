#pragma once

#include "backends/seam.hpp"
#include "core/block.hpp"

#include <capstan/argument.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace capstan::core {

class Device;

/// One argument as the driver's kernel has it.
struct Binding {
  bool is_set = false;
  ParameterKind kind = ParameterKind::value;
  std::size_t size = 0;
  const void* pointer = nullptr;
  BlockPtr block;                ///< What `pointer` reaches.
  std::vector<std::byte> value;  ///< Kept for its capacity too.

  [[nodiscard]] Argument argument() const noexcept;
};

/// A kernel's current arguments. An argument that has not changed since the last launch costs a comparison:
/// no validation, no lookup and no driver call. Not thread-safe.
class Arguments {
 public:
  Arguments(const Device& device, backend::Kernel& driver, std::size_t count,
            const std::optional<std::vector<Parameter>>& parameters)
      : device_{device}, driver_{driver}, parameters_{parameters}, bindings_(count) {}

  /// Validates and sets all of them. Returns the local memory that they ask for.
  std::size_t bind(std::span<const Argument> arguments);

  /// Sets what `bindings` returned earlier, whose blocks may have been freed in queue order since.
  void restore(const std::vector<Binding>& saved);

  [[nodiscard]] const std::vector<Binding>& bindings() const noexcept { return bindings_; }

 private:
  void change(unsigned index, const Argument& argument);
  void check(unsigned index, const Argument& argument) const;
  void set(unsigned index, const Argument& argument, BlockPtr block);
  void set_value(unsigned index, const Argument& argument);

  const Device& device_;
  backend::Kernel& driver_;
  const std::optional<std::vector<Parameter>>& parameters_;
  std::vector<Binding> bindings_;
};

}  // namespace capstan::core
