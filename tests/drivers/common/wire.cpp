#include "drivers/common/wire.hpp"

#include <sys/socket.h>
#include <unistd.h>

namespace capstan::sim::wire {
namespace {

template <class Byte, class Transfer>
bool transfer_all(Transfer transfer, int socket, Byte* data, std::size_t size, int flags) {
  while (size > 0) {
    const ssize_t done = TEMP_FAILURE_RETRY(transfer(socket, data, size, flags));
    if (done <= 0) return false;
    data += done;
    size -= static_cast<std::size_t>(done);
  }
  return true;
}

}  // namespace

bool send_frame(int socket, std::string_view bytes) {
  const std::size_t size = bytes.size();
  return transfer_all(send, socket, reinterpret_cast<const char*>(&size), sizeof size, MSG_NOSIGNAL) &&
         transfer_all(send, socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

std::optional<std::string> receive_frame(int socket) {
  std::size_t size = 0;
  if (!transfer_all(recv, socket, reinterpret_cast<char*>(&size), sizeof size, 0)) return std::nullopt;
  std::string bytes(size, '\0');
  if (!transfer_all(recv, socket, bytes.data(), size, 0)) return std::nullopt;
  return bytes;
}

bool receive_frame(int socket, void* bytes, std::size_t size) {
  std::size_t sent = 0;
  return transfer_all(recv, socket, reinterpret_cast<char*>(&sent), sizeof sent, 0) && sent == size &&
         transfer_all(recv, socket, static_cast<char*>(bytes), size, 0);
}

}  // namespace capstan::sim::wire
