#include "core/launch/kernel.hpp"

#include "backends/teardown.hpp"
#include "core/base/driver_scope.hpp"
#include "core/base/exit_state.hpp"
#include "core/launch/cooperation.hpp"
#include "core/launch/geometry.hpp"
#include "core/launch/local_memory.hpp"
#include "core/launch/occupancy.hpp"
#include "core/memory/memory_range.hpp"
#include "core/program/exported_programs.hpp"
#include "core/trace/trace.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace capstan::core {

/// What both forms of a launch do with their kernel: they lock it from `prepare` to `conclude`.
class Kernel::LaunchBase : public Command {
 public:
  [[gnu::always_inline]] void conclude() noexcept final {
    const bool has_replaced = lock_ && !kernel_.arguments_.replaced().empty();
    lock_.reset();
    if (has_replaced) [[unlikely]]
      kernel_.retire_replaced();
  }
  [[nodiscard]] Label label() const final { return kernel_.label(); }

 protected:
  explicit LaunchBase(Kernel& kernel) noexcept : kernel_{kernel} {}

  Kernel& kernel_;
  std::optional<LaunchLock> lock_;
};

/// A launch with its own copy of the kernel's state, which it sets again when it runs.
class Kernel::HeldLaunch final : public LaunchBase {
 public:
  struct State {
    std::shared_ptr<Kernel> kernel;
    RecycledVector<Binding> bindings;
    Form form;
    backend::Geometry geometry;
    Indirect indirect;
    Footprint footprint;
    KeptObjects objects;
  };

  explicit HeldLaunch(State state) noexcept : LaunchBase{*state.kernel}, state_{std::move(state)} {}

  void prepare() override { lock_.emplace(kernel_.mutex_); }
  [[nodiscard]] Kind kind() const noexcept override { return Kind::one_call; }
  [[nodiscard]] const Footprint& footprint() const noexcept override { return state_.footprint; }

  void run(const Site& site) const override {
    kernel_.arguments_.restore(state_.bindings, state_.form);
    kernel_.set_geometry(state_.geometry.global, state_.geometry.local, state_.geometry.offset);
    kernel_.issue(state_.indirect, site);
  }

  [[nodiscard]] std::unique_ptr<Command> hold() && override {
    return std::make_unique<HeldLaunch>(std::move(state_));
  }

 private:
  State state_;
};

/// A launch as the user asks for it. `prepare` checks it, and makes it the kernel's current state.
class Kernel::Launch final : public LaunchBase {
 public:
  /// `user` is the id of its timeline, or 0 if that is not known yet. Unless it `may_be_blocked` by a host
  /// step, its footprint need not list its blocks.
  Launch(Kernel& kernel, const LaunchConfig& config, std::span<const Argument> arguments, std::uint64_t user,
         bool may_be_blocked, bool is_cooperative) noexcept
      : LaunchBase{kernel},
        config_{config},
        arguments_{arguments},
        user_{user},
        may_be_blocked_{may_be_blocked},
        is_cooperative_{is_cooperative} {}

  [[gnu::always_inline]] void prepare() override {
    for (;;) {
      lock_.emplace(kernel_.mutex_);
      Prerequisite missing = kernel_.set_up(config_, arguments_, may_be_blocked_);
      if (is_cooperative_ && missing.kind == Prerequisite::Kind::none)
        missing = kernel_.check_cooperation(config_, arguments_);
      if (missing.kind == Prerequisite::Kind::none) [[likely]]
        break;
      conclude();
      kernel_.supply(missing);
    }
    for (const Binding& binding : kernel_.arguments_.bindings()) {
      if (binding.block != nullptr) binding.block->note_user(user_);
    }
  }

  [[nodiscard]] Kind kind() const noexcept override {
    return kernel_.has_work_ ? Kind::one_call : Kind::marker;
  }
  [[nodiscard]] const Footprint& footprint() const noexcept override { return kernel_.footprint_; }
  [[gnu::always_inline]] void run(const Site& site) const override { kernel_.issue(kernel_.indirect_, site); }

  [[nodiscard]] std::unique_ptr<Command> hold() && override {
    const std::vector<Binding>& bindings = kernel_.arguments_.bindings();
    return std::make_unique<HeldLaunch>(HeldLaunch::State{kernel_.shared_from_this(),
                                                          {bindings.begin(), bindings.end()},
                                                          kernel_.arguments_.form(),
                                                          *kernel_.geometry_,
                                                          kernel_.indirect_,
                                                          kernel_.footprint_,
                                                          keep_objects(arguments_)});
  }

 private:
  const LaunchConfig& config_;
  std::span<const Argument> arguments_;
  std::uint64_t user_;
  bool may_be_blocked_;
  bool is_cooperative_;
};

Kernel::Kernel(std::shared_ptr<Program> program, const EntryPoint& entry,
               std::unique_ptr<backend::Kernel> imported)
    : program_{std::move(program)},
      entry_{entry},
      device_{*program_->device()},
      memory_{memory_of(device_)},
      is_imported_{imported != nullptr},
      exported_{std::move(imported)},
      arguments_{*program_, entry} {}

Kernel::~Kernel() {
  if (exported_ != nullptr) program_->retire(std::move(exported_));
}

backend::Kernel& Kernel::exported() {
  if (entry_.translated) note_exported(program_);
  const DriverCall call;
  const Lock lock{exported_mutex_};
  if (exported_ == nullptr) exported_ = program_->create_kernel(entry_);
  return *exported_;
}

// PoCL searches a list of all of a program's kernels to release one, and many kernels do not stay in the
// caches.
std::shared_ptr<Kernel> Kernel::duplicate() const {
  constexpr std::size_t most = 1024;
  std::atomic<std::size_t>& count = program_->duplicate_kernels();
  if (count.load() >= most) return nullptr;
  const DriverCall call;
  auto made = std::make_unique<Kernel>(program_, entry_);
  ++count;
  return {made.release(), [&count](Kernel* kernel) {
            --count;
            delete kernel;
          }};
}

void Kernel::check_device(const Device& device) const {
  if (&device != &device_) [[unlikely]] {
    fail(Errc::invalid_argument,
         "kernel {}: it was built for another device or context; build it for the queue's", entry_.name);
  }
}

[[gnu::flatten]] Footprint Kernel::bind(const LaunchConfig& config, std::span<const Argument> arguments) {
  try {
    if (drivers_are_gone()) throw exit_error();
    Launch launch{*this, config, arguments, /*user=*/0, /*may_be_blocked=*/true, config.cooperative};
    const CommandScope<Launch> scope{launch};
    launch.prepare();
    return launch.footprint();
  } catch (const Error& error) {
    throw within("kernel " + entry_.name, error);
  }
}

[[gnu::flatten]] void Kernel::launch(Queue& queue, const LaunchConfig& config,
                                     std::span<const Argument> arguments, const CommandEvents& events) {
  check_device(*queue.device());
  try {
    if (backend::exiting.load()) [[unlikely]] {
      const DriverCall call;  // PoCL compiles a kernel at its first launch.
    }
    if (config.cooperative) [[unlikely]]
      return launch_cooperatively(queue, config, arguments, events);
    queue.submit(Launch{*this, config, arguments, queue.timeline().id(), queue.may_block(events),
                        /*is_cooperative=*/false},
                 events);
  } catch (const Error& error) {
    throw within("kernel " + entry_.name, error);
  }
}

[[gnu::noinline]] void Kernel::launch_cooperatively(Queue& queue, const LaunchConfig& config,
                                                    std::span<const Argument> arguments,
                                                    const CommandEvents& events) {
  Launch launch{
      *this, config, arguments, queue.timeline().id(), queue.may_block(events), /*is_cooperative=*/true};
  queue.submit(CooperativeLaunch{launch, device_.service<CooperativeTurns>()}, events);
}

std::size_t Kernel::resident_groups(std::size_t work_items, std::size_t local_bytes) const {
  const DeviceProperties& device = device_.info().properties;
  const std::uint64_t own = properties().local_memory_bytes;
  const std::uint64_t limit = program_->local_memory_limit();
  const bool fits = work_items != 0 && work_items <= device.max_work_group_size && local_bytes <= limit &&
                    own <= limit - local_bytes;
  Form form;
  if (fits && program_->can_have_arenas() &&
      std::ranges::count(entry_.parameters.value(), ParameterKind::local, &Parameter::kind) != 0)
    form.arena_bytes = arena_bytes_for(own, local_bytes, device);
  if (device.compute_unit) build(form);
  const std::uint32_t registers = program_->registers(entry_, form);
  if (work_items == 0) fail(Errc::invalid_argument, "the work-group is empty");
  return fits ? resident_groups(work_items, local_bytes, form, registers) : 0;
}

// A count that is one group too high would hang a cooperative launch.
std::size_t Kernel::resident_groups(std::size_t work_items, std::size_t local_bytes, Form form,
                                    std::uint32_t registers) const {
  const DeviceProperties& device = device_.info().properties;
  if (work_items > device.max_work_group_size) return 0;
  const std::uint64_t taken = local_bytes_taken(properties().local_memory_bytes,
                                                form.arena_bytes != 0 ? form.arena_bytes : local_bytes);
  return count_resident_groups(device.compute_unit.value(), {work_items, registers, taken});
}

[[gnu::noinline]] Kernel::Prerequisite Kernel::check_cooperation(const LaunchConfig& config,
                                                                 std::span<const Argument> arguments) {
  const DeviceProperties& device = device_.info().properties;
  if (!device.compute_unit)
    fail(Errc::unsupported,
         "the device has no cooperative launches; end the kernel where its groups would wait");
  if (config.local.dimensions() == 0) fail(Errc::invalid_argument, "a cooperative launch needs local");
  const Form form = arguments_.form();
  const std::optional<std::uint32_t> registers = program_->known_registers(entry_, form);
  if (!registers) return {Prerequisite::Kind::registers, form};

  const std::size_t items = volume_of(config.local);
  const std::size_t groups = volume_of(config.global) / items;
  const std::size_t most =
      device.compute_units * resident_groups(items, padded_local_bytes(arguments), form, *registers);
  if (groups > most)
    fail(Errc::out_of_range, "the device runs {} of its work-groups at once, and the launch has {}", most,
         groups);
  return {};
}

[[gnu::always_inline]] inline Kernel::Prerequisite Kernel::set_up(const LaunchConfig& config,
                                                                  std::span<const Argument> arguments,
                                                                  bool lists_blocks) {
  const Arguments::Needs needs = arguments_.bind(arguments, config.foreign_pointers);
  const Form form{needs.has_foreign_pointer && program_->can_take_integers(),
                  needs.local_bytes != 0 ? check_local_memory(arguments, needs.local_bytes) : 0};
  if (form != arguments_.form()) [[unlikely]] {
    if (!program_->is_built(entry_, form)) return {Prerequisite::Kind::build, form};
    arguments_.renew(form);
  }
  set_geometry(config.global, config.local, config.offset);
  gather_reach(config, needs.has_foreign_pointer, lists_blocks);
  if (footprint_.horizon == 0 || memory_.coherence.is_ready_for_blankets()) return {};
  return {Prerequisite::Kind::twins};
}

[[gnu::noinline]] void Kernel::supply(Prerequisite missing) {
  if (missing.kind == Prerequisite::Kind::build) {
    build(missing.form);
  } else if (missing.kind == Prerequisite::Kind::twins) {
    memory_.coherence.prepare_for_blankets();
  } else {
    std::ignore = program_->registers(entry_, missing.form);
  }
}

// NVIDIA's assembler spends more registers on a kernel whose variables leave room for few groups. The hint
// keeps as many work-items resident as the usual form has, so that each group that fits that form fits this.
void Kernel::build(Form form) const {
  if (program_->is_built(entry_, form)) return;
  std::size_t size_hint = 0;
  if (const std::optional<ComputeUnitLimits>& unit = device_.info().properties.compute_unit;
      unit && form.arena_bytes != 0) {
    const std::size_t items = std::size_t{unit->lanes} * unit->register_banks;
    size_hint = items * count_resident_groups(*unit, {items, program_->registers(entry_), 0});
  }
  program_->build(entry_, form, size_hint);
}

[[gnu::noinline]] void Kernel::retire_replaced() noexcept {
  ReplacedKernels::List replaced;
  {
    const LaunchLock lock{mutex_};
    replaced = arguments_.replaced().take();
  }
  ReplacedKernels::retire(std::move(replaced), *program_);
}

/// Called after the arguments are set, which may have replaced the driver's kernel.
[[gnu::always_inline]] inline void Kernel::set_geometry(const Range& global, const Range& local,
                                                        const Range& offset) {
  if (generation_ != arguments_.generation() || !geometry_ || geometry_->global != global ||
      geometry_->local != local || geometry_->offset != offset) {
    change_geometry({global, local, offset});
  }
}

[[gnu::noinline]] void Kernel::change_geometry(const backend::Geometry& asked) {
  if (std::exchange(generation_, arguments_.generation()) != arguments_.generation()) declared_ = Indirect{};
  geometry_.reset();
  backend::Geometry completed = asked;
  has_work_ = complete_geometry(completed, properties(), device_.info());
  if (has_work_) arguments_.driver().set_geometry(completed);
  geometry_ = asked;
}

Label Kernel::label() {
  if (traced_name_.empty()) traced_name_ = trace_name(entry_.name);
  return {ActivityKind::launch, traced_name_};
}

[[gnu::noinline]] std::uint32_t Kernel::check_local_memory(std::span<const Argument> arguments,
                                                           std::size_t argument_bytes) const {
  const std::uint64_t own = properties().local_memory_bytes;
  const std::uint64_t limit = program_->local_memory_limit();
  if (const std::size_t step = device_.info().local_argument_step; step != 1 || program_->can_have_arenas())
    argument_bytes = align_up(padded_local_bytes(arguments), step);
  if (own + argument_bytes > limit) {
    fail(Errc::invalid_argument,
         "its own {} bytes of local memory and the {} that its arguments take exceed the device's {}", own,
         argument_bytes, limit);
  }
  return program_->can_have_arenas() ? arena_bytes_for(own, argument_bytes, device_.info().properties) : 0;
}

[[gnu::always_inline]] inline void Kernel::gather_reach(const LaunchConfig& config, bool has_foreign_pointer,
                                                        bool lists_blocks) {
  // An index may lead from a foreign pointer into any allocation.
  const bool is_narrow =
      !has_foreign_pointer && (config.reach == Reach::arguments || entry_.reach == Reach::arguments);
  // For pointers inside values the driver is told of every slab. That list seldom changes, and a change is
  // slow.
  const bool has_inner_pointers = is_narrow && inner_pointers_.may_be_in(arguments_.bindings());
  indirect_.is_all = !is_narrow || has_inner_pointers;
  footprint_.is_closed = !indirect_.is_all && config.also_reaches.empty();
  // Usually there is nothing to list, and the last launch has left the footprint wide and the lists empty.
  const bool needs_lists = lists_blocks || memory_.coherence.has_mappings() || !config.also_reaches.empty();
  if (needs_lists || has_lists_) [[unlikely]] {
    has_lists_ = true;  // Also if this throws.
    list_reach(config, is_narrow, lists_blocks);
    has_lists_ = needs_lists || footprint_.needs_coherence();
  }
}

[[gnu::noinline]] void Kernel::list_reach(const LaunchConfig& config, bool is_narrow, bool lists_blocks) {
  indirect_.slabs.clear();
  footprint_.blocks.clear();
  footprint_.is_wide = !is_narrow || !lists_blocks;
  footprint_.has_mappings = false;
  footprint_.horizon = 0;
  const bool has_inner_pointers = is_narrow && indirect_.is_all;
  const bool has_found_all = !has_inner_pointers || inner_pointers_.add_to(footprint_, arguments_.bindings());
  for (const Binding& binding : arguments_.bindings()) footprint_.add(binding.block);
  if (!is_narrow || (!has_found_all && config.reach != Reach::arguments)) {
    footprint_.is_wide = true;
    footprint_.horizon = memory_.coherence.take_horizon();
  }
  for (const void* pointer : config.also_reaches) add_listed(pointer);
}

void Kernel::add_listed(const void* pointer) {
  if (pointer == nullptr) return;
  const BlockPtr block = block_for_kernel(device_, pointer, "in also_reaches, the pointer");
  footprint_.add(block);
  if (indirect_.is_all || block->slab->is_coherent_buffer()) return;
  if (std::ranges::count(indirect_.slabs, block->slab->base()) == 0)
    indirect_.slabs.push_back(block->slab->base());
}

[[gnu::always_inline]] inline void Kernel::issue(const Indirect& indirect, const Command::Site& site) {
  if (!indirect.is_none() || !declared_ || !declared_->is_none())
    declare(indirect, site.client, site.position);
  arguments_.replaced().note_launch(site.client);
  site.driver.launch(arguments_.driver(), site.sync);
}

void Kernel::declare(const Indirect& indirect, Client& queue, Position position) {
  if (indirect.is_all) queue.begin_declaring(position);
  // A slab that was freed may have a successor at the same address, so an equal list is not enough.
  const std::uint64_t version =
      indirect.is_none() ? 0 : memory_.residency.version() + device_.peers().version();
  if (declared_ != indirect || declared_version_ != version) redeclare(indirect, version);
  if (indirect.is_all) queue.end_declaring();
}

[[gnu::noinline]] void Kernel::redeclare(const Indirect& indirect, std::uint64_t version) {
  if (device_.info().quirks.shared_pointer_lists) {
    arguments_.renew(arguments_.form());
    change_geometry(backend::Geometry{*geometry_});
  }
  declared_.reset();
  std::vector<void*> bases = indirect.is_all ? memory_.residency.reachable_from(device_) : indirect.slabs;
  // With USM a driver is only told whether there are any, and a foreign pointer may lead into its own.
  if (indirect.is_all && bases.empty() && device_.info().capabilities.memory_model == MemoryModel::usm)
    bases.push_back(nullptr);
  arguments_.driver().set_reachable(bases);
  declared_ = indirect;
  declared_version_ = version;
}

}  // namespace capstan::core
