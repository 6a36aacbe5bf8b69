#include "drivers/common/simulator.hpp"

#include "drivers/common/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace capstan::sim {

Simulator::Simulator(Api api)
    : api_(api),
      process_(getpid()),
      leaks_fail_(read_switch("CAPSTAN_SIM_LEAKS", "ignore", "fail")),
      memory_(api) {}

std::uint64_t Simulator::calls(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  return call_log_.count(name);
}

std::uint64_t Simulator::total_calls() const {
  const std::lock_guard lock(mutex_);
  return call_log_.total();
}

std::vector<std::string> Simulator::call_names() const {
  const std::lock_guard lock(mutex_);
  return call_log_.names();
}

std::uint64_t Simulator::events_created() const {
  const std::lock_guard lock(mutex_);
  return events_created_;
}

void Simulator::fail_call(std::string_view name, std::uint64_t nth, int code, std::uint64_t times) {
  const std::lock_guard lock(mutex_);
  call_log_.fail(name, nth, code, times);
}

void Simulator::fail_nth_call(std::uint64_t nth, std::uint64_t times) {
  const std::lock_guard lock(mutex_);
  call_log_.fail_nth(nth, times);
}

void Simulator::lose_device_at_call(std::uint64_t nth) {
  const std::lock_guard lock(mutex_);
  call_log_.lose_at(nth);
}

void Simulator::fail_next_launch() {
  const std::lock_guard lock(mutex_);
  call_log_.fail_next_launch();
}

bool Simulator::failure_fired() const {
  const std::lock_guard lock(mutex_);
  return call_log_.fired();
}

void Simulator::clear_failures() {
  const std::lock_guard lock(mutex_);
  call_log_.clear_failures();
}

void Simulator::lose_device() {
  const std::lock_guard lock(mutex_);
  lost_ = true;
  fail_all_work();
}

void Simulator::restore_device() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(lost_, false)) ++generation_;
}

void Simulator::set_memory_limit(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  memory_.set_limit(bytes);
}

std::size_t Simulator::memory_limit() const {
  const std::lock_guard lock(mutex_);
  return memory_.limit();
}

std::size_t Simulator::allocated_bytes() const {
  const std::lock_guard lock(mutex_);
  return memory_.bytes();
}

bool Simulator::is_idle() const {
  const std::lock_guard lock(mutex_);
  return !has_unfinished_work();
}

LiveObjects Simulator::live_objects() const {
  const std::lock_guard lock(mutex_);
  return count_live();
}

std::vector<std::string> Simulator::take_violations() {
  const std::lock_guard lock(mutex_);
  audit_memory();
  return std::exchange(violations_, {});
}

std::optional<QueuePriority> Simulator::last_queue_priority() const {
  const std::lock_guard lock(mutex_);
  return last_queue_priority_;
}

bool Simulator::wait_until_live_objects(std::size_t at_most, std::chrono::milliseconds timeout) const {
  std::unique_lock lock(mutex_);
  return released_.wait_for(lock, timeout, [&] { return count_live().total() <= at_most; });
}

void Simulator::finish_process() {
  if (getpid() != process_) return;  // A forked child has our state, but not the thread that holds the mutex.
  const std::lock_guard lock(mutex_);
  audit_memory();
  if (const LiveObjects live = count_live(); leaks_fail_ && live.total() > 0) {
    report("exit", fmt::format("leaked {} ({} bytes)", live.describe(), memory_.bytes()));
  }
  if (violations_.empty()) return;
  fmt::print(stderr, "capstan-sim: failing the process for {} violation(s)\n", violations_.size());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

std::optional<int> Simulator::begin_call(std::string_view name, std::optional<int> exhausted) {
  const std::optional<int> code = call_log_.record(name, exhausted);
  if (call_log_.take_loss()) {
    lost_ = true;
    fail_all_work();
  }
  return code;
}

void Simulator::report(std::string_view culprit, std::string_view what) {
  violations_.push_back(fmt::format("{}: {}", culprit, what));
  fmt::print(stderr, "capstan-sim: violation: {}\n", violations_.back());
}

void Simulator::object_released(const std::string& kind) {
  if (--live_.by_kind[kind] == 0) live_.by_kind.erase(kind);
  released_.notify_all();
}

void Simulator::free_memory(const void* pointer, const void* owner, bool forgiving) {
  released_.notify_all();  // First, because a free that throws may still have freed.
  memory_.free(pointer, owner, forgiving);
}

LiveObjects Simulator::count_live() const {
  LiveObjects live = live_;
  if (memory_.count() > 0) live.by_kind["allocation"] = memory_.count();
  return live;
}

void Simulator::audit_memory() {
  for (const std::string& damage : memory_.audit()) report("memory", damage);
}

}  // namespace capstan::sim
