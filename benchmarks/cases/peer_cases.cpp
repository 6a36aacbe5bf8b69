#include "cases/groups.hpp"
#include "cases/workload.hpp"
#include "raw/sides.hpp"

#include <capstan/capstan.hpp>

#include <fmt/format.h>

namespace capstan::bench {
namespace {

/// A copy between the device memory of two devices, on a queue of the one that it goes to.
class PeerCopy final : public Side {
 public:
  PeerCopy(const Device& to, const Device& from, std::size_t bytes)
      : queue_{to},
        source_{from.allocate<Word>(bytes / sizeof(Word))},
        target_{to.allocate<Word>(source_.size())} {
    const std::vector<Word> words = counting_words(bytes);
    queue_.copy(source_.data(), words.data(), words.size());
    queue_.fill(target_.data(), 0, target_.size());
    queue_.finish();
  }

  void run(std::size_t operations) override {
    for (std::size_t done = 0; done < operations; ++done)
      queue_.copy(target_.data(), source_.data(), source_.size());
    queue_.finish();
  }

  void verify() override {
    std::vector<Word> found(target_.size());
    queue_.copy(found.data(), target_.data(), found.size());
    queue_.finish();
    check_counting(found);
  }

 private:
  Queue queue_;
  Allocation<Word> source_;
  Allocation<Word> target_;
};

Device direct_peer_of(const Device& device) {
  require_opencl_baseline(device);
  std::string reason = "it needs two devices on one platform";
  for (const Device& other : device.context().devices()) {
    if (other == device) continue;
    const PeerSupport support = device.peer_support(other);
    if (support.direct_copy) return other;
    reason = "no other device has direct copies: " + support.reason;
  }
  throw Unavailable{reason};
}

SidePtr direct_copy(const Device& device, std::size_t bytes) {
  const std::vector<Device> pair = Context{std::vector{device, direct_peer_of(device)}}.devices();
  return std::make_unique<PeerCopy>(pair[0], pair[1], bytes);
}

SidePtr staged_copy(const Device& device, std::size_t bytes) {
  require_opencl_baseline(device);
  return std::make_unique<PeerCopy>(Context{device}.devices().front(), Context{device}.devices().front(),
                                    bytes);
}

}  // namespace

void add_peer_cases(std::vector<Case>& cases, const Device& device, const CaseOptions& options) {
  const std::size_t direct = options.small ? 64U << 10U : 1U << 20U;
  const std::size_t staged = options.small ? 5U << 20U : 256U << 20U;
  cases.push_back({"peer/direct",
                   fmt::format("a copy of {} KiB between two devices, against raw", direct >> 10U),
                   [=] { return direct_copy(device, direct); },
                   [=] { return raw::copy_from_peer(device, direct_peer_of(device), direct); }, 1.05});
  cases.push_back(
      {"peer/staged",
       fmt::format("a copy of {} MiB between two contexts, against reading it back and then writing it",
                   staged >> 20U),
       [=] { return staged_copy(device, staged); }, [=] { return raw::read_back_and_write(device, staged); },
       1.0, 1});
}

}  // namespace capstan::bench
