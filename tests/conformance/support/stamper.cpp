#include "support/stamper.hpp"

#include "stamp.cl.hpp"

#include <cstdint>

namespace capstan::conformance {

// The counter has a pool to itself, so that cases find the default pools empty.
Stamper::Stamper(const Device& device)
    : program_{Program::from_embedded(device, kernels::stamp)},
      spoiled_on_device_{USMPool{device, {.name = "stamper"}}.allocate<Word>(1), 1} {
  queue_.fill(spoiled_on_device_.data(), 0, 1);
  queue_.finish();
}

void Stamper::in_kernel(const Queue& queue, std::span<Word> words, const Stamp& stamp) const {
  const auto launch = [&](const Kernel& kernel, auto target) {
    queue.launch(kernel, {.global = 1, .reach = stamp.reach}, target, static_cast<Word>(words.size()),
                 stamp.expected, stamp.next, stamp.delay, spoiled_on_device_);
  };
  if (stamp.reach == Reach::any) {
    launch(restamp_at_, reinterpret_cast<std::uintptr_t>(words.data()));
  } else {
    launch(restamp_, words.data());
  }
}

void Stamper::in_callback(const Queue& queue, std::span<Word> words, const Stamp& stamp) {
  queue.callback([this, words, stamp] { on_host(words, stamp); });
}

void Stamper::on_host(std::span<Word> words, const Stamp& stamp) {
  for (std::size_t i = 0; i < words.size(); i += default_alignment / sizeof(Word)) {
    if (stamp.expected != 0 && words[i] != stamp.expected) ++spoiled_on_host_;
    words[i] = stamp.next;
  }
}

testing::AssertionResult Stamper::take_verdict() {
  Word on_device = 0;
  queue_.copy(&on_device, spoiled_on_device_.data(), 1);
  queue_.fill(spoiled_on_device_.data(), 0, 1);
  queue_.finish();
  const Word on_host = spoiled_on_host_.exchange(0);
  if (on_device == 0 && on_host == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "kernels found " << on_device << " wrong stamps, and the host "
                                     << on_host;
}

}  // namespace capstan::conformance
