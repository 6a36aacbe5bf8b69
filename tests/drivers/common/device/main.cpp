// The device process: builds and runs kernels for a simulated driver, one request at a time.

#include "drivers/common/device/compiler.hpp"
#include "drivers/common/device/launcher.hpp"
#include "drivers/common/wire.hpp"

#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace capstan::sim::device {
namespace {

/// Ends the process when the client goes, even in the middle of a kernel that never ends.
void exit_on_hangup() {
  pollfd socket{device_socket, POLLRDHUP, 0};
  TEMP_FAILURE_RETRY(poll(&socket, 1, -1));
  _exit(EXIT_SUCCESS);
}

void serve(AddressRange memory, Executor executor) {
  map_device_memory(memory);  // Before the executor's libraries can take those addresses.
  unblock_faults();
  const Runtime runtime(executor);
  std::thread(exit_on_hangup).detach();
  Launcher launcher(runtime, memory);
  while (const auto frame = wire::receive_frame(device_socket)) {
    std::string_view bytes = *frame;
    const std::string reply = wire::decode<Request>(bytes) == Request::build
                                  ? wire::encode(build(runtime, wire::decode<BuildRequest>(bytes)))
                                  : wire::encode(launcher.launch(wire::decode<LaunchRequest>(bytes)));
    wire::send_frame(device_socket, reply);
  }
}

}  // namespace
}  // namespace capstan::sim::device

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::runtime_error("only a simulated driver can start this program");
    capstan::sim::device::serve({std::stoul(argv[1]), std::stoul(argv[2])},
                                static_cast<capstan::sim::Executor>(std::stoi(argv[3])));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "capstan-sim: device process: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
