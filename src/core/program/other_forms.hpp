#pragma once

#include "core/base/lazy.hpp"
#include "core/base/lock.hpp"
#include "core/compile/builds.hpp"
#include "core/compile/spirv_input.hpp"
#include "core/program/form.hpp"

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace capstan::core {

/// The builds of a program's SPIR-V in each `Form` but the usual one. A build is made when it is first
/// needed. One with an arena has a single kernel, and the others have them all. Thread-safe.
class OtherForms {
 public:
  /// It keeps a copy of the modules. Only translated ones can have an arena.
  OtherForms(Device& device, const SpirvInput& input, bool is_translated);

  /// Any lock may be held.
  [[nodiscard]] bool is_built(const EntryPoint& entry, Form form);

  /// Does nothing if it is built. No lock may be held. `size_hint` is for `spirv::LocalArena`.
  void build(const EntryPoint& entry, Form form, std::size_t size_hint);

  /// For a form that is built. Any lock may be held.
  [[nodiscard]] backend::Program& driver(const EntryPoint& entry, Form form);

 private:
  [[nodiscard]] Lazy<Build>& build_for(const EntryPoint& entry, Form form);
  [[nodiscard]] Build make(bool takes_integers, const spirv::LocalArena& arena) const;

  Device& device_;
  bool is_translated_;
  std::vector<std::vector<std::byte>> bytes_;
  std::vector<SpirvModule> modules_;  ///< They point into `bytes_`.
  std::string link_flags_;

  Mutex mutex_;
  std::map<std::pair<const EntryPoint*, Form>, Lazy<Build>> builds_;
};

}  // namespace capstan::core
