#pragma once

#include <capstan/event.hpp>
#include <capstan/queue.hpp>

#include <cstddef>
#include <stdexcept>
#include <utility>

namespace capstan::bench {

/// Keeps a command pending on a queue, behind a user event, so that no later free there is complete.
class Hold {
 public:
  explicit Hold(Queue queue) : queue_{std::move(queue)}, target_{queue_.device().allocate<std::byte>(1)} {
    queue_.fill(target_.data(), std::byte{}, 1, {.after = {gate_}});
    queue_.flush();
  }

  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  ~Hold() {
    try {
      gate_.signal();
      queue_.finish();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the command is no part of any result.
    }
  }

  void verify() const {
    if (queue_.query()) throw std::runtime_error{"a queue completed while it was held"};
  }

 private:
  Queue queue_;
  Allocation<std::byte> target_;
  UserEvent gate_;
};

}  // namespace capstan::bench
