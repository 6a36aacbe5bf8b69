#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace capstan::sim {

/// Runs jobs on threads that start on demand and last as long as the process, so it is never destroyed.
/// Both post() and the jobs run with `mutex` held.
class Workers {
 public:
  Workers(std::mutex& mutex, std::size_t max_threads) : mutex_(mutex), unstarted_(max_threads) {}

  void post(std::function<void()> job) {
    jobs_.push_back(std::move(job));
    if (jobs_.size() > idle_ && unstarted_ > 0) {
      std::thread([this] { work(); }).detach();
      --unstarted_;
      ++idle_;
    }
    posted_.notify_one();
  }

 private:
  [[noreturn]] void work() {
    for (;;) {
      std::unique_lock lock(mutex_);
      posted_.wait(lock, [this] { return !jobs_.empty(); });
      const auto job = std::move(jobs_.front());
      jobs_.pop_front();
      --idle_;
      job();
      ++idle_;
    }
  }

  std::mutex& mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> jobs_;
  std::size_t unstarted_;
  std::size_t idle_ = 0;
};

}  // namespace capstan::sim
