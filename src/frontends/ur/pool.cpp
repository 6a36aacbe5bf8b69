#include "pool.hpp"

#include <algorithm>

namespace capstan::ur {

Pool::Pool(Context& context, Settings settings) : context_{context}, settings_{std::move(settings)} {
  if (settings_.is_default) return;
  owned_context_ = context;
  context.pools().add(*this);
}

Pool::~Pool() {
  if (!settings_.is_default) context_.pools().remove(*this);
}

void Pool::check_serves(const Context& context, std::size_t member) const {
  require(&context == &context_ && settings_.member.value_or(member) == member, UR_RESULT_ERROR_INVALID_VALUE,
          "the pool is of another context or device");
}

USMPool Pool::part(std::size_t member, MemoryKind kind) {
  const std::lock_guard lock{mutex_};
  for (const Part& one : parts_) {
    if (one.member == member && one.kind == kind) return one.pool;
  }
  PoolOptions options = settings_.options;
  options.kind = kind;
  return parts_.emplace_back(Part{member, kind, USMPool{context_.member(member), options}}).pool;
}

std::vector<USMPool> Pool::parts() const {
  std::vector<USMPool> pools;
  const std::lock_guard lock{mutex_};
  pools.reserve(parts_.size());
  for (const Part& one : parts_) pools.push_back(one.pool);
  return pools;
}

PoolOptions Pool::options() const {
  const std::lock_guard lock{mutex_};
  return settings_.options;
}

void Pool::set_release_threshold(std::size_t bytes) {
  const std::lock_guard lock{mutex_};
  settings_.options.release_threshold = bytes;
  for (const Part& one : parts_) one.pool.set_release_threshold(bytes);
}

Pools::Pools(Context& context) : context_{context}, current_(context.members().size()) {
  for (std::size_t member = 0; member < context.members().size(); ++member) {
    for (std::size_t kind = 0; kind < kinds; ++kind)
      plain_.push_back(context.member(member).default_pool(static_cast<MemoryKind>(kind)));
    defaults_.push_back(make<Pool>(context, Pool::Settings{.member = member, .is_default = true}));
    all_.push_back(defaults_.back().get());
  }
}

Pool& Pools::current(std::size_t member) {
  const std::lock_guard lock{mutex_};
  return current_[member] != nullptr ? *current_[member] : default_for(member);
}

Pool& Pools::default_for(std::size_t member) { return *defaults_[member]; }

void Pools::set_current(std::size_t member, Pool& pool) {
  pool.check_serves(context_, member);
  const std::lock_guard lock{mutex_};
  current_[member] = &pool;
}

Pool* Pools::owner_of(const USMPool& part) {
  const std::lock_guard lock{mutex_};
  const auto found = std::ranges::find_if(
      all_, [&](const Pool* pool) { return std::ranges::count(pool->parts(), part) != 0; });
  return found != all_.end() ? *found : nullptr;
}

void Pools::add(Pool& pool) {
  const std::lock_guard lock{mutex_};
  all_.push_back(&pool);
}

void Pools::remove(Pool& pool) noexcept {
  const std::lock_guard lock{mutex_};
  std::erase(all_, &pool);
  std::ranges::replace(current_, &pool, nullptr);
}

}  // namespace capstan::ur
