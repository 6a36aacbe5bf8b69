// Usage: capstan_sycl_sides DEVICE_NAME
// An ordinary SYCL program that does what capstan_benchmarks asks, on whichever adapter is loaded.

#include "sycl/channel.hpp"
#include "sycl/program/sides.hpp"

#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>

namespace {

using namespace capstan::bench;
using namespace capstan::bench::sycl_channel;

Reply with_text(std::string_view text, bool has_failed) {
  Reply reply{has_failed};
  text.copy(reply.text, sizeof reply.text - 1);
  return reply;
}

sycl::device find_device(const std::string& name) {
  for (const sycl::device& device : sycl::device::get_devices()) {
    if (device.get_info<sycl::info::device::name>() == name) return device;
  }
  throw std::runtime_error{"SYCL has no device named '" + name + "'"};
}

Reply serve(const Request& request, const sycl::device& device, SidePtr& side) try {
  switch (request.verb) {
    case Request::Verb::make:
      side = make_sycl_side(request.side, device, request.number);
      break;
    case Request::Verb::time:
      return {.seconds = side->time(request.number).count()};
    case Request::Verb::verify:
      side->verify();
      break;
    case Request::Verb::drop:
      side.reset();
      break;
  }
  return {};
} catch (const std::exception& error) {
  return with_text(error.what(), true);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error{"this program is for capstan_benchmarks to run"};
  const sycl::device device = find_device(argv[1]);
  send(program_descriptor, with_text(device.get_platform().get_info<sycl::info::platform::name>(), false));
  SidePtr side;
  while (const auto request = receive<Request>(program_descriptor))
    send(program_descriptor, serve(*request, device, side));
} catch (const std::exception& error) {
  if (!send(program_descriptor, with_text(error.what(), true))) std::cerr << error.what() << '\n';
  return 1;
}
