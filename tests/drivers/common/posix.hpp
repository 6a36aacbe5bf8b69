#pragma once

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

namespace capstan::sim {

/// Throws std::system_error for errno, naming `call`, unless `succeeded`.
void check_system(bool succeeded, const char* call);

/// An owned file descriptor.
class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  /// A nameless file in memory.
  static File in_memory(const std::string& contents = {});

  int get() const { return descriptor_; }
  std::string contents() const;

 private:
  int descriptor_;
};

/// Starts a program. Each pair gives one of our descriptors and the number that the child knows it by.
/// The child inherits nothing else but the standard streams, and no preloaded library.
pid_t spawn(std::vector<std::string> arguments, const std::vector<std::pair<int, int>>& descriptors);

/// Waits for a child to end. True if it exited with status 0.
bool join(pid_t child);

}  // namespace capstan::sim
