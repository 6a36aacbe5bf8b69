#pragma once

#include "drivers/common/spirv_module.hpp"

#include <cstddef>
#include <map>
#include <vector>

namespace capstan::sim {

/// A module's types, laid out as OpenCL C does.
class SpirvTypes {
 public:
  struct Part {
    std::uint32_t type = 0;
    std::size_t offset = 0;
  };

  struct Type {
    std::size_t size = 0;  ///< 0 if it is not known.
    std::size_t alignment = 1;
    std::uint32_t element = 0;                   ///< Of an array or vector, or what a pointer points at.
    std::optional<std::uint32_t> storage_class;  ///< Of a pointer.
    std::vector<Part> members;                   ///< Of a struct.
  };

  explicit SpirvTypes(const SpirvModule& module);

  const Type& operator[](std::uint32_t id) const;
  /// A member of a struct, or an element of an array or vector.
  Part part(std::uint32_t id, std::size_t index) const;

 private:
  void add_aligned(std::uint32_t id, std::size_t size, std::uint32_t element = 0);
  void add_struct(std::uint32_t id, Words members, bool packed);

  std::map<std::uint32_t, Type> types_;
};

}  // namespace capstan::sim
