#pragma once

#include "context.hpp"

#include <capstan/usm_pool.hpp>

#include <mutex>
#include <optional>
#include <vector>

namespace capstan::ur {

/// A UR pool serves every kind of memory and, unless it was made for one, every device of its context. So it
/// has a `USMPool` for each pair that has been asked for.
class Pool : public ur_usm_pool_handle_t_ {
 public:
  struct Settings {
    std::optional<std::size_t> member{};
    PoolOptions options{};
    bool zeroes = false;
    bool is_default = false;  ///< The context owns it, and it does not own the context.
  };

  Pool(Context& context, Settings settings);
  ~Pool();

  [[nodiscard]] Context& context() const noexcept { return context_; }

  /// The one device that it serves, if it was made for one.
  [[nodiscard]] std::optional<std::size_t> member() const noexcept { return settings_.member; }
  [[nodiscard]] bool zeroes() const noexcept { return settings_.zeroes; }
  [[nodiscard]] bool is_default() const noexcept { return settings_.is_default; }

  /// Throws `UR_RESULT_ERROR_INVALID_VALUE` unless it serves this member of this context.
  void check_serves(const Context& context, std::size_t member) const;

  [[nodiscard]] USMPool part(std::size_t member, MemoryKind kind);
  [[nodiscard]] std::vector<USMPool> parts() const;

  [[nodiscard]] PoolOptions options() const;
  void set_release_threshold(std::size_t bytes);

 private:
  struct Part {
    std::size_t member;
    MemoryKind kind;
    USMPool pool;
  };

  Context& context_;
  Ref<Context> owned_context_;
  mutable std::mutex mutex_;
  Settings settings_;
  std::vector<Part> parts_;
};

/// The pools of a context. Thread-safe.
class Pools {
 public:
  explicit Pools(Context& context);

  /// Where `urUSM...Alloc` takes memory from when it is given no pool.
  [[nodiscard]] const USMPool& plain(std::size_t member, MemoryKind kind) const noexcept {
    return plain_[member * kinds + static_cast<std::size_t>(kind)];
  }

  /// For allocations in queue order that are given no pool. It is the default one until another is set.
  [[nodiscard]] Pool& current(std::size_t member);
  [[nodiscard]] Pool& default_for(std::size_t member);
  void set_current(std::size_t member, Pool& pool);

  /// The pool that has this part, or null.
  [[nodiscard]] Pool* owner_of(const USMPool& part);

  void add(Pool& pool);
  void remove(Pool& pool) noexcept;

 private:
  static constexpr std::size_t kinds = 3;

  Context& context_;
  std::vector<USMPool> plain_;
  std::mutex mutex_;
  std::vector<Pool*> all_;
  std::vector<Pool*> current_;  ///< By member, as is the next. Null stands for the default.
  std::vector<Ref<Pool>> defaults_;
};

}  // namespace capstan::ur
