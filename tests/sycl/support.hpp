#pragma once

#include <gtest/gtest.h>
#include <sycl/sycl.hpp>

#include <cstddef>
#include <exception>
#include <future>
#include <memory>
#include <optional>
#include <vector>

/// Ordinary SYCL programs, which know nothing of Capstan. A driver takes up to a second to compile a kernel,
/// so the topics share theirs where they can.
namespace capstan::sycl_test {

namespace experimental = sycl::ext::oneapi::experimental;
using Kind = sycl::usm::alloc;
using Values = std::vector<int>;

constexpr std::size_t count = 256;
constexpr std::size_t bytes = count * sizeof(int);

/// Whether the adapter is Capstan's, and not DPC++'s own for OpenCL. `main` makes sure of it.
bool is_on_capstan();

/// Skips the case under the stock adapter. Capstan's has no such excuse on any driver.
#define SKIP_ON_STOCK(reason) \
  if (!is_on_capstan()) GTEST_SKIP() << "the stock adapter " reason

/// `value(i)` for each index.
template <class Value>
Values tabulate(Value value, std::size_t size = count) {
  Values values(size);
  for (std::size_t i = 0; i < size; ++i) values[i] = value(static_cast<int>(i));
  return values;
}

inline Values ramp(int first, int slope = 1, std::size_t size = count) {
  return tabulate([=](int i) { return first + slope * i; }, size);
}

inline Values all(int value, std::size_t size = count) { return ramp(value, 0, size); }

/// What the host sees there, with no help from a queue.
inline Values seen_at(const int* data, std::size_t size = count) { return {data, data + size}; }

/// The code of the exception that `action` throws, or `success`.
template <class Action>
sycl::errc error_of(Action action) {
  try {
    action();
    return sycl::errc::success;
  } catch (const sycl::exception& error) {
    return static_cast<sycl::errc>(error.code().value());
  }
}

struct FreeUsm {
  sycl::context context;
  void operator()(void* pointer) const { sycl::free(pointer, context); }
};

template <class T = int>
using Usm = std::unique_ptr<T[], FreeUsm>;

template <class T = int>
Usm<T> allocate(const sycl::queue& queue, Kind kind, std::size_t size = count) {
  Usm<T> made{sycl::malloc<T>(size, queue, kind), {queue.get_context()}};
  if (made == nullptr) throw std::bad_alloc{};
  return made;
}

inline Usm<> upload(sycl::queue& queue, const Values& values, Kind kind = Kind::device) {
  Usm<> made = allocate(queue, kind, values.size());
  queue.copy(values.data(), made.get(), values.size()).wait_and_throw();
  return made;
}

inline Values download(sycl::queue& queue, const int* data, std::size_t size = count,
                       const std::vector<sycl::event>& after = {}) {
  Values values(size);
  queue.copy(data, values.data(), size, after).wait_and_throw();
  return values;
}

/// Each value becomes `value * factor + index`, so that two steps with different factors do not commute.
struct Step {
  int* data;
  int factor;
  void operator()(sycl::id<1> i) const { data[i] = data[i] * factor + static_cast<int>(i); }
};

inline sycl::event step(sycl::queue& queue, int* data, int factor, const std::vector<sycl::event>& after = {},
                        std::size_t size = count) {
  return queue.parallel_for(sycl::range{size}, after, Step{data, factor});
}

/// The same for a part of a buffer.
inline sycl::event step(sycl::queue& queue, sycl::buffer<int>& buffer, int factor, std::size_t first = 0,
                        std::optional<std::size_t> size = {}) {
  return queue.submit([&](sycl::handler& handler) {
    const sycl::range range{size.value_or(buffer.size())};
    const sycl::accessor data{buffer, handler, range, sycl::id{first}, sycl::read_write};
    handler.parallel_for(range, [=](sycl::id<1> i) { data[i] = data[i] * factor + static_cast<int>(i); });
  });
}

inline Values contents(sycl::buffer<int>& buffer) {
  const sycl::host_accessor data{buffer, sycl::read_only};
  return {data.begin(), data.end()};
}

inline bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

/// A host task that lasts until `open`, or until the gate is dropped.
class Gate {
 public:
  explicit Gate(sycl::queue& queue)
      : event_{queue.submit([&](sycl::handler& handler) {
          handler.host_task([opened = opened_.get_future().share()] { opened.wait(); });
        })} {}

  void open() { opened_.set_value(); }
  [[nodiscard]] sycl::event event() const { return event_; }

 private:
  std::promise<void> opened_;
  sycl::event event_;
};

/// The first device, and an in-order queue on it.
class Case : public testing::Test {
 protected:
  /// In the platform's default context. An asynchronous error is thrown by `wait_and_throw`.
  static sycl::queue make_queue(const sycl::device& on, const sycl::property_list& properties = {}) {
    const auto rethrow = [](const sycl::exception_list& errors) {
      for (const std::exception_ptr& error : errors) std::rethrow_exception(error);
    };
    return sycl::queue{on, rethrow, properties};
  }

  static sycl::queue in_order_queue(const sycl::device& on) {
    return make_queue(on, sycl::property::queue::in_order{});
  }

  void TearDown() override { queue.wait_and_throw(); }

  sycl::device device = sycl::device::get_devices().front();
  sycl::queue queue = in_order_queue(device);
  sycl::context context = queue.get_context();
};

/// Adds a queue on the platform's second device, in the same context.
class TwoDevices : public Case {
 protected:
  void SetUp() override {
    const std::vector<sycl::device> devices = context.get_devices();
    if (devices.size() < 2) GTEST_SKIP() << "needs two devices in one context";
    other_device = devices[1];
    other_queue = in_order_queue(other_device);
  }

  sycl::device other_device = device;
  sycl::queue other_queue = queue;
};

}  // namespace capstan::sycl_test
