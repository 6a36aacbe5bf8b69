#pragma once

#include <capstan/capstan.hpp>

#include <array>
#include <functional>
#include <memory>

namespace capstan::conformance {

/// Opens once, for good. Copies share their state, so a callback can own one.
class Gate {
 public:
  void open() const;
  void wait() const;
  [[nodiscard]] bool is_open() const;

 private:
  struct State;
  static std::shared_ptr<State> make_state();
  std::shared_ptr<State> state_ = make_state();
};

enum class Obstacle { user_event, callback };

/// Keeps a queue's later commands from starting, until `release` or its own end.
class Hold {
 public:
  explicit Hold(const Queue& queue, Obstacle obstacle = Obstacle::user_event);
  ~Hold() { release(); }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  void release();

 private:
  Gate gate_;
  UserEvent event_;
};

/// Runs `body` once for each obstacle, and names it in failures.
void for_each_obstacle(const std::function<void(Obstacle)>& body);

/// Asks until the answer is true. The watchdog ends a poll that never does.
void poll_until(const std::function<bool()>& done);

/// One of the ways to wait for everything that was submitted to a queue.
struct WayToWait {
  const char* name;
  void (*wait)(const Queue&);
};

extern const std::array<WayToWait, 6> ways_to_wait;

/// Runs `body` on `count` threads at once, and waits for them.
void on_threads(unsigned count, const std::function<void(unsigned)>& body);

}  // namespace capstan::conformance
