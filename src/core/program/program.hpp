#pragma once

#include "backends/importer.hpp"
#include "backends/seam.hpp"
#include "core/memory/era.hpp"
#include "core/program/other_forms.hpp"
#include "core/program/translated_program.hpp"

#include <capstan/program.hpp>

#include <atomic>
#include <filesystem>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace capstan::core {

class Device;
class Client;

/// Code built for one device. Its code does not change once it is made.
class Program {
 public:
  /// Validates the code, and builds it or finds it in the cache. `file` is where it was read, if anywhere.
  Program(std::shared_ptr<Device> device, backend::CodeFormat format, std::span<const std::byte> code,
          const BuildOptions& options, const std::filesystem::path& file = {});
  Program(std::shared_ptr<Device> device, std::span<const SpirvModule> modules,
          const std::string& link_flags);
  Program(std::shared_ptr<Device> device, backend::ImportedProgram imported);

  /// One of Capstan's own, whose build has its entry points.
  Program(std::shared_ptr<Device> device, Build build) noexcept
      : device_{std::move(device)}, build_{std::move(build)} {}

  [[nodiscard]] const std::shared_ptr<Device>& device() const noexcept { return device_; }

  /// Throws once the process has exited.
  [[nodiscard]] const std::shared_ptr<backend::Program>& driver() const;

  /// A kernel of the driver's that lacks only the entry point's own arguments. Throws its refusal. The
  /// form has been built.
  [[nodiscard]] std::unique_ptr<backend::Kernel> create_kernel(const EntryPoint& entry, Form form = {}) const;

  /// Null unless it is translated SPIR-V.
  [[nodiscard]] const TranslatedProgram* translated() const noexcept { return translated_.get(); }

  /// Which forms it has. A program has none that its device does not need.
  [[nodiscard]] bool can_take_integers() const noexcept { return can_take_integers_; }
  [[nodiscard]] bool can_have_arenas() const noexcept { return can_have_arenas_; }

  /// Whether a form that it has is there to use. Any lock may be held.
  [[nodiscard]] bool is_built(const EntryPoint& entry, Form form) const;

  /// As `OtherForms::build`, for a form that it has and that is not the usual one.
  void build(const EntryPoint& entry, Form form, std::size_t size_hint) const {
    other_forms_->build(entry, form, size_hint);
  }

  /// The most that a kernel's own local memory and its arguments' may be together.
  [[nodiscard]] std::uint64_t local_memory_limit() const noexcept;

  /// The properties of a driver's kernel, as its user is to see them.
  [[nodiscard]] KernelProperties properties_of(backend::Kernel& kernel, const EntryPoint& entry) const;

  /// What a work-item of a kernel takes. Throws `Errc::unsupported_query` where the driver does not tell. No
  /// lock may be held, and the form has been built.
  [[nodiscard]] std::uint32_t registers(const EntryPoint& entry, Form form = {});

  /// The same if it has been asked before. Any lock may be held.
  [[nodiscard]] std::optional<std::uint32_t> known_registers(const EntryPoint& entry, Form form);

  /// Destroys one of its kernels once the work submitted so far is complete: on `only`, or else on all
  /// queues that have taken a command in the era `since` or later.
  void retire(std::shared_ptr<backend::Kernel> kernel, const Client* only = nullptr,
              Era since = 0) const noexcept;

  /// How many of `Kernel::duplicate`'s exist.
  [[nodiscard]] std::atomic<std::size_t>& duplicate_kernels() noexcept { return duplicate_kernels_; }

  /// Sorted by name.
  [[nodiscard]] const std::vector<EntryPoint>& entry_points() const noexcept { return build_.entry_points; }

  /// Throws `Errc::not_found`, with the names that exist.
  [[nodiscard]] const EntryPoint& entry_point(std::string_view name) const;

  /// Makes the variable's storage known as an allocation, at the first call for it.
  [[nodiscard]] std::span<std::byte> variable(const std::string& name);

  [[nodiscard]] std::vector<std::byte> binary() const;

  [[nodiscard]] const std::optional<std::string>& source() const noexcept { return source_; }
  [[nodiscard]] const std::optional<std::string>& log() const noexcept { return build_.log; }
  [[nodiscard]] bool is_from_cache() const noexcept { return build_.is_from_cache; }
  [[nodiscard]] bool is_imported() const noexcept { return is_imported_; }

 private:
  [[nodiscard]] backend::Program& build_of(const EntryPoint& entry, Form form) const;
  void build_source(std::span<const std::byte> text, const BuildOptions& options,
                    const std::filesystem::path& file);
  void build_spirv(const SpirvInput& input);
  void keep_for_other_forms(const SpirvInput& input);
  void load_binary(std::span<const std::byte> binary, const BuildOptions& options);

  std::shared_ptr<Device> device_;
  Build build_;
  std::unique_ptr<TranslatedProgram> translated_;
  std::shared_ptr<OtherForms> other_forms_;
  bool can_take_integers_ = false;
  bool can_have_arenas_ = false;
  std::optional<std::string> source_;
  bool is_imported_ = false;
  bool has_no_variables_ = false;  ///< Known only of SPIR-V.
  std::atomic<std::size_t> duplicate_kernels_{0};

  Mutex registers_mutex_;
  std::map<std::pair<const EntryPoint*, Form>, std::uint32_t> registers_;

  std::mutex variables_mutex_;           ///< Unranked: it is taken with nothing else held.
  std::list<ImportedMemory> variables_;  ///< Those of the driver's that have been asked for.
};

}  // namespace capstan::core
