#pragma once

#include "backends/importer.hpp"
#include "backends/seam.hpp"
#include "core/imported_memory.hpp"
#include "core/spirv/module.hpp"

#include <capstan/program.hpp>

#include <filesystem>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace capstan::core {

class Device;
class Timeline;

/// What is known of one kernel before it is made.
struct EntryPoint {
  std::string name;
  std::optional<std::vector<Parameter>> parameters;
  Reach reach = Reach::any;
};

/// Code built for one device. Its code does not change once it is made.
class Program {
 public:
  /// Validates the code, and builds it or finds it in the cache.
  Program(std::shared_ptr<Device> device, backend::CodeFormat format, std::span<const std::byte> code,
          const BuildOptions& options);
  Program(std::shared_ptr<Device> device, std::span<const SpirvModule> modules,
          const std::string& link_flags);
  Program(std::shared_ptr<Device> device, backend::ImportedProgram imported);

  [[nodiscard]] const std::shared_ptr<Device>& device() const noexcept { return device_; }

  /// Throws once the process has exited.
  [[nodiscard]] const std::shared_ptr<backend::Program>& driver() const;

  /// Destroys one of its kernels once the work submitted so far is complete: on `only`, or else on all
  /// queues.
  void retire(std::shared_ptr<backend::Kernel> kernel,
              const std::shared_ptr<Timeline>& only = nullptr) const noexcept;

  /// Sorted by name.
  [[nodiscard]] const std::vector<EntryPoint>& entry_points() const noexcept { return entry_points_; }

  /// Throws `Errc::not_found`, with the names that exist.
  [[nodiscard]] const EntryPoint& entry_point(std::string_view name) const;

  /// Makes the variable's storage known as an allocation, at the first call for it.
  [[nodiscard]] std::span<std::byte> variable(const std::string& name);

  [[nodiscard]] const std::optional<std::string>& source() const noexcept { return source_; }
  [[nodiscard]] const std::optional<std::string>& log() const noexcept { return log_; }
  [[nodiscard]] bool is_from_cache() const noexcept { return is_from_cache_; }
  [[nodiscard]] bool is_imported() const noexcept { return is_imported_; }

 private:
  void read_spirv(const backend::Code& code, spirv::Kernels kernels);
  bool load(const std::string& key, const std::string& flags, backend::CodeFormat format);
  void build(const backend::Code& code);
  void read_signatures();
  void store(const std::string& key) const;

  std::shared_ptr<Device> device_;
  std::shared_ptr<backend::Program> driver_;
  std::vector<EntryPoint> entry_points_;
  std::optional<std::string> source_;
  std::optional<std::string> log_;
  bool is_from_cache_ = false;
  bool is_imported_ = false;

  std::mutex variables_mutex_;  ///< Unranked: it is taken with nothing else held.
  std::list<ImportedMemory> variables_;
};

}  // namespace capstan::core
