#include "harness/two_threads.hpp"

#include <future>
#include <latch>
#include <utility>

namespace capstan::bench {
namespace {

class TwoThreads final : public Side {
 public:
  TwoThreads(SidePtr first, SidePtr second) : first_{std::move(first)}, second_{std::move(second)} {}

  void run(std::size_t operations) override {
    std::latch start{2};
    const auto run_from_start = [&](Side* side) {
      start.arrive_and_wait();
      side->run(operations);
    };
    std::future<void> other = std::async(std::launch::async, run_from_start, second_.get());
    run_from_start(first_.get());
    other.get();
  }

  void verify() override {
    first_->verify();
    second_->verify();
  }

 private:
  SidePtr first_;
  SidePtr second_;
};

}  // namespace

SidePtr on_two_threads(SidePtr first, SidePtr second) {
  return std::make_unique<TwoThreads>(std::move(first), std::move(second));
}

}  // namespace capstan::bench
