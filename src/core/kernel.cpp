#include "core/kernel.hpp"

#include "core/context.hpp"
#include "core/device.hpp"
#include "core/fail.hpp"
#include "core/geometry.hpp"
#include "core/memory_range.hpp"
#include "core/process_exit.hpp"

#include <algorithm>
#include <utility>

namespace capstan::core {

/// A launch with the kernel's current arguments or, once it is held, with a copy of them.
class Kernel::Launch final : public Command {
 public:
  Launch(Kernel& kernel, const backend::Geometry& geometry) noexcept : kernel_{kernel}, geometry_{geometry} {}

  void issue(backend::Queue& queue, const backend::Sync& sync, const Point& point) const override {
    if (saved_) kernel_.arguments_.restore(saved_->bindings);
    kernel_.declare(saved_ ? saved_->indirect : kernel_.indirect_, point);
    queue.launch(kernel_.arguments_.driver(), geometry_, sync);
  }

  [[nodiscard]] std::shared_ptr<const Command> hold() const override {
    auto held = std::make_shared<Launch>(*this);
    held->saved_ = Saved{kernel_.shared_from_this(), kernel_.arguments_.bindings(), kernel_.indirect_};
    return held;
  }

  [[nodiscard]] LaunchMutex* guard() const noexcept override { return &kernel_.mutex_; }

 private:
  struct Saved {
    std::shared_ptr<Kernel> owner;
    std::vector<Binding> bindings;
    Indirect indirect;
  };

  Kernel& kernel_;
  backend::Geometry geometry_;
  std::optional<Saved> saved_;
};

Kernel::Kernel(std::shared_ptr<Program> program, const EntryPoint& entry)
    : program_{std::move(program)},
      entry_{entry},
      device_{*program_->device()},
      arguments_{*program_, entry} {}

void Kernel::launch(Queue& queue, const LaunchConfig& config, std::span<const Argument> arguments,
                    const Ties& ties) {
  bool is_valid = false;
  try {
    if (drivers_are_gone()) throw exit_error();
    if (queue.device().get() != &device_) {
      fail(Errc::invalid_argument, "it was built for another device or context; build it for the queue's");
    }
    const LaunchLock lock{mutex_};
    const Shape& shape = shape_for(config);
    check_local_memory(arguments_.bind(arguments));
    gather_reach(config);
    is_valid = true;
    shape.has_work ? queue.submit(Launch{*this, shape.completed}, footprint_, ties) : queue.mark(ties);
  } catch (const Error& error) {
    if (is_valid) queue.undo_unmaps();
    throw within("kernel " + entry_.name, error);
  }
}

const Kernel::Shape& Kernel::shape_for(const LaunchConfig& config) {
  if (!shape_ || shape_->asked.global != config.global || shape_->asked.local != config.local ||
      shape_->asked.offset != config.offset) {
    const backend::Geometry asked{config.global, config.local, config.offset};
    backend::Geometry completed = asked;
    const bool has_work = complete_geometry(completed, properties(), device_.info());
    if (has_work) arguments_.driver().fit(completed);
    shape_ = {asked, completed, has_work};
  }
  return *shape_;
}

void Kernel::check_local_memory(std::size_t argument_bytes) const {
  const std::uint64_t limit = device_.info().properties.local_memory_bytes;
  if (argument_bytes != 0 && argument_bytes + properties().local_memory_bytes > limit) {
    fail(Errc::invalid_argument,
         "its own {} bytes of local memory and {} in arguments exceed the device's {}",
         properties().local_memory_bytes, argument_bytes, limit);
  }
}

[[gnu::always_inline]] inline void Kernel::gather_reach(const LaunchConfig& config) {
  indirect_.is_all = config.reach != Reach::arguments && entry_.reach != Reach::arguments;
  indirect_.slabs.clear();
  footprint_.regions.clear();
  const std::uint64_t horizon = device_.context().coherence().horizon();
  footprint_.horizon = indirect_.is_all ? horizon : 0;

  for (const void* pointer : config.also_reaches) add_listed(pointer);
  if (indirect_.is_all || horizon == 0) return;
  for (const Binding& binding : arguments_.bindings()) footprint_.add(binding.block.get());
}

[[gnu::noinline]] void Kernel::add_listed(const void* pointer) {
  if (pointer == nullptr) return;
  const BlockPtr block = block_for_kernel(device_, pointer, "in also_reaches, the pointer");
  if (indirect_.is_all) return;
  footprint_.add(block.get());
  if (std::ranges::count(indirect_.slabs, block->slab) == 0) indirect_.slabs.push_back(block->slab);
}

void Kernel::declare(const Indirect& indirect, const Point& point) {
  const Residency& residency = device_.context().residency();
  if (indirect.is_all) point.timeline->declare(point.position);
  // A slab that was freed may have a successor at the same address, so an equal list is not enough.
  const std::uint64_t version = indirect.is_all || !indirect.slabs.empty() ? residency.version() : 0;
  if (declared_ != indirect || declared_version_ != version ||
      declared_generation_ != arguments_.generation())
    redeclare(indirect, version);
}

[[gnu::noinline]] void Kernel::redeclare(const Indirect& indirect, std::uint64_t version) {
  declared_.reset();
  arguments_.driver().set_reachable(indirect.is_all ? device_.context().residency().reachable_from(device_)
                                                    : indirect.slabs);
  declared_ = indirect;
  declared_version_ = version;
  declared_generation_ = arguments_.generation();
}

}  // namespace capstan::core
