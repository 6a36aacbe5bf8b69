#include "core/graph/launch_chain.hpp"

#include "core/launch/geometry.hpp"
#include "core/launch/local_memory.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace capstan::core {
namespace {

/// All of a chain's kernels are compiled into one, which needs the registers of the largest.
constexpr std::size_t most_chained_kernels = 16;

std::size_t groups_of(const LaunchConfig& config) noexcept {
  return volume_of(config.global) / volume_of(config.local);
}

/// A launch that more than fills the device takes long enough not to gain, and runs best under the device's
/// own scheduler.
bool is_small(const LaunchConfig& config, const DeviceProperties& device) {
  const std::size_t most = std::max<std::size_t>(device.compute_units, 128);
  if (config.local.dimensions() == 0 || std::ranges::any_of(config.offset, std::identity{})) return false;
  for (unsigned axis = 0; axis < config.local.dimensions(); ++axis) {
    if (config.global[axis] == 0 || config.global[axis] / config.local[axis] > most) return false;
  }
  return groups_of(config) <= most;
}

/// NVIDIA's driver takes larger groups than it reports, if their registers allow.
bool takes_groups(const Kernel& kernel, std::size_t items, std::size_t local_bytes) {
  return items <= kernel.properties().max_work_group_size || kernel.resident_groups(items, local_bytes) != 0;
}

template <class T>
void store_at(std::vector<std::byte>& table, std::size_t offset, const T& value) {
  std::memcpy(&table[offset], &value, sizeof(value));
}

/// Writes a link's arguments, and gives the bytes of local memory that they take.
std::size_t store_arguments(std::vector<std::byte>& table, std::size_t link,
                            std::span<const Argument> arguments, std::span<const std::size_t> offsets) {
  std::size_t local_bytes = 0;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    const std::size_t at = link + offsets[index];
    if (argument.kind() == ParameterKind::value) {
      std::memcpy(&table[at], argument.data(), argument.size());
    } else if (argument.kind() == ParameterKind::pointer) {
      store_at(table, at, std::uint64_t{address_of(argument.data())});
    } else {
      store_at(table, at, std::uint64_t{local_bytes});
      local_bytes += align_up(argument.size(), widest_local_alignment);
    }
  }
  return local_bytes;
}

}  // namespace

bool LaunchChain::add(const Operation& operation) {
  const auto* const link = std::get_if<Operation::Launch>(&operation.what);
  if (link == nullptr) return false;
  const EntryPoint& entry = link->kernel->entry();
  const spirv::Chaining chaining = entry.translated ? entry.translated->chaining : spirv::Chaining::never;
  if (chaining == spirv::Chaining::never || link->config.cooperative || !link->objects.empty() ||
      !is_small(link->config, link->kernel->program()->device()->info().properties) ||
      (!links_.empty() && link->kernel->program() != program()))
    return false;
  const std::size_t items = volume_of(link->config.local);
  const bool fixes_width = chaining == spirv::Chaining::whole_group;
  if ((is_width_fixed_ && items > items_) || (fixes_width && items < items_)) return false;
  // The entry points of a program lie in the order of their names.
  if (const auto place = std::ranges::lower_bound(entries_, &entry);
      place == entries_.end() || *place != &entry) {
    if (entries_.size() == most_chained_kernels) return false;
    entries_.insert(place, &entry);
  }
  program_ = link->kernel->program();
  links_.push_back(&operation);
  items_ = std::max(items_, items);
  is_width_fixed_ = is_width_fixed_ || fixes_width;
  groups_ = std::max(groups_, groups_of(link->config));
  return true;
}

/// It leaves room for the other arguments, in the 4 KiB that every NVIDIA GPU takes.
std::size_t LaunchChain::table_bytes() const noexcept {
  return std::min<std::size_t>(program()->device()->info().properties.max_argument_bytes, 4096) / 64 * 64 -
         64;
}

spirv::ChainRequest LaunchChain::request() const {
  spirv::ChainRequest request{{}, table_bytes(), groups_ == 1};
  for (const EntryPoint* entry : entries_) request.kernels.push_back(entry->name);
  return request;
}

std::size_t LaunchChain::capacity(const ChainProgram& built) const {
  return std::min((table_bytes() - spirv::first_link_offset) / built.layout().link_bytes,
                  spirv::most_chain_blocks / groups_);
}

OperationPtr LaunchChain::launch(const ChainProgram& built, std::size_t first, std::size_t count, State state,
                                 const std::function<std::shared_ptr<Kernel>(Reach)>& kernel_for) const {
  const auto narrow = [](std::size_t value) { return static_cast<std::uint16_t>(value); };
  std::vector<std::byte> table(table_bytes());
  LaunchConfig config{.local = items_, .reach = Reach::arguments};
  std::set<const void*> reached;
  std::size_t blocks = 0;
  std::size_t groups = 0;
  std::size_t local_bytes = 1;
  std::size_t at = spirv::first_link_offset;
  for (const Operation* operation : std::span{links_}.subspan(first, count)) {
    const auto* const link = std::get_if<Operation::Launch>(&operation->what);
    const LaunchConfig& shape = link->config;
    const std::size_t kernel =
        static_cast<std::size_t>(std::ranges::find(entries_, &link->kernel->entry()) - entries_.begin());
    spirv::ChainLink head{
        narrow(kernel), narrow(blocks), narrow(blocks + groups_of(shape)), narrow(shape.global.dimensions()),
        {1, 1, 1},      {1, 1, 1}};
    for (unsigned axis = 0; axis < head.groups.size() && axis < head.dimensions; ++axis) {
      head.groups.at(axis) = narrow(shape.global[axis] / shape.local[axis]);
      head.group_size.at(axis) = narrow(shape.local[axis]);
    }
    store_at(table, at, head);
    local_bytes = std::max(
        local_bytes, store_arguments(table, at, link->arguments, built.layout().argument_offsets[kernel]));
    blocks = head.end_block;
    groups = std::max(groups, groups_of(shape));
    at += built.layout().link_bytes;

    if (link->kernel->entry().translated->takes_variables)
      reached.insert(program()->translated()->variables());
    if (link->reaches_more) config.reach = Reach::any;
    for (const MemoryUse& use : operation->uses) reached.insert(use.block->base);
  }
  store_at(table, offsetof(spirv::ChainHeader, variables),
           std::uint64_t{address_of(program()->translated()->variables())});
  store_at(table, offsetof(spirv::ChainHeader, blocks), narrow(blocks));
  config.global = groups * items_;
  config.also_reaches.assign(reached.begin(), reached.end());

  std::shared_ptr<Kernel> kernel = kernel_for(config.reach);
  if (local_bytes_taken(kernel->properties().local_memory_bytes, local_bytes) >
      program()->device()->info().properties.local_memory_bytes)
    fail(Errc::unsupported, "the joined kernel may not get {} bytes of local memory", local_bytes);
  if (!takes_groups(*kernel, items_, local_bytes))
    fail(Errc::unsupported, "the joined kernel may not take groups of {}", items_);
  const std::array arguments{Argument::value(table.data(), table.size()), Argument::pointer(state.counter),
                             Argument::pointer(state.nanoseconds), Argument::local(local_bytes)};
  return launch_operation(std::move(kernel), config, arguments);
}

}  // namespace capstan::core
