#pragma once

#include "sycl/channel.hpp"

#include <capstan/device.hpp>

#include <sys/types.h>

#include <utility>

namespace capstan::bench {

enum class Adapter { capstan, stock };

/// The SYCL program with one adapter loaded, as a user would run it. It starts at the first request, serves
/// one side at a time, and sleeps between requests.
class SyclProcess {
 public:
  SyclProcess(Device device, Adapter adapter) : device_{std::move(device)}, adapter_{adapter} {}
  SyclProcess(const SyclProcess&) = delete;
  SyclProcess& operator=(const SyclProcess&) = delete;
  ~SyclProcess() { stop(); }

  /// Throws the program's error, or `Unavailable` if it or its adapter is not installed.
  sycl_channel::Reply ask(const sycl_channel::Request& request);

  /// Makes the program drop its side, if it is running.
  void drop_side() noexcept;

 private:
  void start();
  sycl_channel::Reply take_reply();
  /// Gives the status as `waitpid` does.
  int stop() noexcept;

  Device device_;
  Adapter adapter_;
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace capstan::bench
