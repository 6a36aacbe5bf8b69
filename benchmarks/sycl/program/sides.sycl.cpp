#include "sycl/program/sides.hpp"

#include <algorithm>
#include <cstdint>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

namespace capstan::bench {
namespace {

using Word = std::uint32_t;

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error{std::string{"wrong result: "} + what};
}

/// Gives each operation a number of its own, so that one that is lost or repeated shows in the sum.
struct Tickets {
  Word last = 0;
  Word sum = 0;

  Word take() {
    sum += ++last;
    return last;
  }
};

/// A queue in the default context, and device memory that lasts as long.
class OnQueue : public Side {
 public:
  OnQueue(const sycl::device& device, bool is_in_order)
      : queue{is_in_order ? sycl::queue{device, sycl::property::queue::in_order{}} : sycl::queue{device}} {}

  ~OnQueue() override {
    for (Word* each : allocations_) sycl::free(each, queue);
  }

 protected:
  Word* allocate(std::size_t bytes) {
    auto* words = static_cast<Word*>(sycl::malloc_device(bytes, queue));
    if (words == nullptr) throw std::bad_alloc{};
    return allocations_.emplace_back(words);
  }

  std::vector<Word> download(const Word* words, std::size_t count) {
    std::vector<Word> copy(count);
    queue.copy(words, copy.data(), count).wait();
    return copy;
  }

  sycl::queue queue;
  Tickets tickets;

 private:
  std::vector<Word*> allocations_;
};

struct AddTicket {
  Word* sum;
  Word ticket;

  void operator()() const {
    sycl::atomic_ref<Word, sycl::memory_order::relaxed, sycl::memory_scope::device,
                     sycl::access::address_space::global_space>{* sum} += ticket;
  }
};

enum class Way { plain, without_event, unordered, chained, wait, wait_for_event, host_task };

class Launches final : public OnQueue {
 public:
  Launches(const sycl::device& device, std::size_t live, Way way)
      : OnQueue{device, way != Way::unordered && way != Way::chained}, way_{way} {
    for (std::size_t i = 0; i < live; ++i) allocate(4096);
    queue.fill(sum_, Word{0}, 1).wait();
  }

  void run(std::size_t operations) override {
    sycl::event last;
    for (std::size_t i = 0; i < operations; ++i) launch({sum_, tickets.take()}, last);
    queue.wait();
  }

  void verify() override {
    require(download(sum_, 1).front() == tickets.sum, "the sum of the launches");
    require(way_ != Way::host_task || host_sum_ == tickets.sum, "the sum of the host tasks");
  }

 private:
  void launch(const AddTicket& kernel, sycl::event& last) {
    switch (way_) {
      case Way::plain:
      case Way::unordered:
        queue.single_task(kernel);
        break;
      case Way::without_event:
        sycl::ext::oneapi::experimental::single_task(queue, kernel);
        break;
      case Way::chained:
        last = queue.single_task(last, kernel);
        break;
      case Way::wait:
        queue.single_task(kernel);
        queue.wait();
        break;
      case Way::wait_for_event:
        queue.single_task(kernel).wait();
        break;
      case Way::host_task:
        queue.single_task(kernel);
        queue.submit([&](sycl::handler& handler) {
          handler.host_task([this, kernel] { host_sum_ += kernel.ticket; });
        });
        break;
    }
  }

  Way way_;
  Word* sum_ = allocate(sizeof(Word));
  Word host_sum_ = 0;
};

class Mallocs final : public OnQueue {
 public:
  Mallocs(const sycl::device& device, std::size_t bytes) : OnQueue{device, true}, bytes_{bytes} {}

  void run(std::size_t operations) override {
    for (std::size_t i = 0; i < operations; ++i) {
      void* memory = sycl::malloc_device(bytes_, queue);
      has_failed_ |= memory == nullptr;
      sycl::free(memory, queue);
    }
  }

  void verify() override { require(!has_failed_, "a null allocation"); }

 private:
  std::size_t bytes_;
  bool has_failed_ = false;
};

enum class Transfer { copy, read, fill };

class Transfers final : public OnQueue {
 public:
  Transfers(const sycl::device& device, std::size_t bytes, Transfer transfer)
      : OnQueue{device, true},
        transfer_{transfer},
        on_device_{allocate(bytes)},
        on_host_(bytes / sizeof(Word), 1) {
    queue.fill(on_device_, Word{2}, on_host_.size()).wait();
  }

  void run(std::size_t operations) override {
    const std::size_t count = on_host_.size();
    for (std::size_t i = 0; i < operations; ++i) {
      if (transfer_ == Transfer::copy) queue.copy(on_host_.data(), on_device_, count);
      if (transfer_ == Transfer::read) queue.copy(on_device_, on_host_.data(), count).wait();
      if (transfer_ == Transfer::fill) queue.fill(on_device_, tickets.take(), count);
    }
    queue.wait();
  }

  void verify() override {
    if (transfer_ == Transfer::fill) std::ranges::fill(on_host_, tickets.last);
    require(download(on_device_, on_host_.size()) == on_host_, "the device's memory");
  }

 private:
  Transfer transfer_;
  Word* on_device_;
  std::vector<Word> on_host_;
};

enum class BufferUse { launch, read, lifetime };

class BufferLaunches final : public OnQueue {
 public:
  BufferLaunches(const sycl::device& device, std::size_t bytes, BufferUse use)
      : OnQueue{device, false},
        use_{use},
        on_host_(bytes / sizeof(Word)),
        lasting_{on_host_.begin(), on_host_.end()} {}

  void run(std::size_t operations) override {
    for (std::size_t i = 0; i < operations; ++i) {
      if (use_ == BufferUse::lifetime) {
        sycl::buffer<Word> brief{on_host_.data(), on_host_.size()};
        add_ticket(brief);
        continue;
      }
      add_ticket(lasting_);
      if (use_ == BufferUse::read) verify();
    }
    queue.wait();
  }

  void verify() override {
    const Word sum =
        use_ == BufferUse::lifetime ? on_host_[0] : sycl::host_accessor{lasting_, sycl::read_only}[0];
    require(sum == tickets.sum, "the sum in the buffer");
  }

 private:
  void add_ticket(sycl::buffer<Word>& buffer) {
    queue.submit([&](sycl::handler& handler) {
      handler.single_task(
          [sum = sycl::accessor{buffer, handler}, ticket = tickets.take()] { sum[0] += ticket; });
    });
  }

  BufferUse use_;
  std::vector<Word> on_host_;
  sycl::buffer<Word> lasting_;
};

}  // namespace

SidePtr make_sycl_side(std::string_view name, const sycl::device& device, std::size_t size) {
  const auto launches = [&](Way way) { return std::make_unique<Launches>(device, size, way); };
  const auto transfers = [&](Transfer transfer) {
    return std::make_unique<Transfers>(device, size, transfer);
  };
  const auto buffers = [&](BufferUse use) { return std::make_unique<BufferLaunches>(device, size, use); };
  if (name == "launch") return launches(Way::plain);
  if (name == "launch_without_event") return launches(Way::without_event);
  if (name == "launch_unordered") return launches(Way::unordered);
  if (name == "launch_chained") return launches(Way::chained);
  if (name == "launch_and_wait") return launches(Way::wait);
  if (name == "launch_and_wait_for_event") return launches(Way::wait_for_event);
  if (name == "host_task") return launches(Way::host_task);
  if (name == "malloc") return std::make_unique<Mallocs>(device, size);
  if (name == "copy") return transfers(Transfer::copy);
  if (name == "read") return transfers(Transfer::read);
  if (name == "fill") return transfers(Transfer::fill);
  if (name == "buffer_launch") return buffers(BufferUse::launch);
  if (name == "buffer_read") return buffers(BufferUse::read);
  if (name == "buffer_lifetime") return buffers(BufferUse::lifetime);
  throw std::invalid_argument{"there is no side named '" + std::string{name} + "'"};
}

}  // namespace capstan::bench
