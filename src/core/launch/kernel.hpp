#pragma once

#include "backends/seam.hpp"
#include "core/launch/inner_pointers.hpp"
#include "core/program/program.hpp"
#include "core/queue/queue.hpp"

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace capstan::core {

/// An entry point of a program, and the state that the driver keeps for it between launches.
class Kernel : public std::enable_shared_from_this<Kernel> {
 public:
  /// `entry` is one of the program's. `imported` is the user's kernel for it, if any.
  Kernel(std::shared_ptr<Program> program, const EntryPoint& entry,
         std::unique_ptr<backend::Kernel> imported = nullptr);
  ~Kernel();

  [[nodiscard]] const std::shared_ptr<Program>& program() const noexcept { return program_; }
  [[nodiscard]] const EntryPoint& entry() const noexcept { return entry_; }
  [[nodiscard]] const KernelProperties& properties() const noexcept { return arguments_.properties(); }

  [[nodiscard]] bool is_imported() const noexcept { return is_imported_; }

  /// The kernel for the user's own driver calls. Launches use another, whose state only they change.
  [[nodiscard]] backend::Kernel& exported();

  /// Another kernel of its entry point, with a state of its own. Null while its program has too many.
  [[nodiscard]] std::shared_ptr<Kernel> duplicate() const;

  /// Refuses any device but its own.
  void check_device(const Device& device) const;

  /// For a device whose compute units are known. No lock may be held.
  [[nodiscard]] std::size_t resident_groups(std::size_t work_items, std::size_t local_bytes) const;

  /// Validates a launch and tells the driver's kernel of it, so that launching the same sets nothing. Gives
  /// all that the launch may reach.
  Footprint bind(const LaunchConfig& config, std::span<const Argument> arguments);

  /// Validates a launch and submits it.
  void launch(Queue& queue, const LaunchConfig& config, std::span<const Argument> arguments,
              const CommandEvents& events);

 private:
  class LaunchBase;
  class Launch;
  class HeldLaunch;

  /// The slabs that the driver is told a launch may reach other than through its pointer arguments.
  struct Indirect {
    bool is_all = false;
    std::vector<void*> slabs;  ///< Unless `is_all`.

    [[nodiscard]] bool is_none() const noexcept { return !is_all && slabs.empty(); }
    friend bool operator==(const Indirect&, const Indirect&) = default;
  };

  /// What a launch needs that cannot be made under a lock.
  struct Prerequisite {
    enum class Kind : std::uint8_t { none, build, registers, twins };

    Kind kind = Kind::none;
    Form form{};  ///< Whose build or registers.
  };

  void launch_cooperatively(Queue& queue, const LaunchConfig& config, std::span<const Argument> arguments,
                            const CommandEvents& events);
  void supply(Prerequisite missing);
  void build(Form form) const;
  void retire_replaced() noexcept;

  /// Refuses too much, and gives the arena that the arguments need. `argument_bytes` is their plain sum.
  [[nodiscard]] std::uint32_t check_local_memory(std::span<const Argument> arguments,
                                                 std::size_t argument_bytes) const;
  [[nodiscard]] std::size_t resident_groups(std::size_t work_items, std::size_t local_bytes, Form form,
                                            std::uint32_t registers) const;

  // These need `mutex_`.
  Prerequisite set_up(const LaunchConfig& config, std::span<const Argument> arguments, bool lists_blocks);
  Prerequisite check_cooperation(const LaunchConfig& config, std::span<const Argument> arguments);
  void set_geometry(const Range& global, const Range& local, const Range& offset);
  void change_geometry(const backend::Geometry& asked);
  Label label();
  void gather_reach(const LaunchConfig& config, bool has_foreign_pointer, bool lists_blocks);
  void list_reach(const LaunchConfig& config, bool is_narrow, bool lists_blocks);
  void add_listed(const void* pointer);
  void issue(const Indirect& indirect, const Command::Site& site);
  void declare(const Indirect& indirect, Client& queue, Position position);
  void redeclare(const Indirect& indirect, std::uint64_t version);

  const std::shared_ptr<Program> program_;
  const EntryPoint& entry_;
  Device& device_;
  ContextMemory& memory_;
  const bool is_imported_;
  Mutex exported_mutex_;
  std::shared_ptr<backend::Kernel> exported_;

  LaunchMutex mutex_{Rank::kernel};
  Arguments arguments_;
  InnerPointers inner_pointers_{entry_, device_};
  std::uint32_t generation_ = 0;  ///< Of the driver's kernel that `geometry_` and `declared_` describe.
  std::optional<backend::Geometry> geometry_;  ///< As it was asked for. It has been validated and set.
  bool has_work_ = false;
  std::string_view traced_name_;

  /// What the driver has been told. Unknown after a failure.
  std::optional<Indirect> declared_ = Indirect{};
  std::uint64_t declared_version_ = 0;

  // Of the launch in hand. Members, so that they keep their capacity.
  Footprint footprint_{.is_wide = true};
  Indirect indirect_;
  bool has_lists_ = false;
};

}  // namespace capstan::core
