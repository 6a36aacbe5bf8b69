#pragma once

#include "support/output.hpp"
#include "support/process.hpp"

#include <fcntl.h>

#include <algorithm>
#include <string>
#include <vector>

namespace capstan::tool {

/// The beginning and the end of what a child writes to one stream.
class Capture {
 public:
  Capture(std::size_t kept_bytes, bool is_shown) : half_{kept_bytes / 2}, is_shown_{is_shown} {
    fcntl(reader(), F_SETFL, O_NONBLOCK);
  }

  [[nodiscard]] int reader() const { return pipe_.reader.get(); }
  Descriptor take_writer() { return std::move(pipe_.writer); }

  /// Takes one pipeful at most, so that a child that never stops writing still meets its time limit.
  void read_some() {
    if (reader() < 0) return;
    std::vector<char> buffer(static_cast<std::size_t>(std::max(fcntl(reader(), F_GETPIPE_SZ), 1)));
    const ssize_t count = read(reader(), buffer.data(), buffer.size());
    if (count == 0) pipe_.reader = Descriptor{};
    if (count <= 0) return;
    const std::string_view piece{buffer.data(), static_cast<std::size_t>(count)};
    if (is_shown_) print_progress(piece);
    text_ += piece;
    if (text_.size() <= 2 * half_) return;
    left_out_ += text_.size() - 2 * half_;
    text_.erase(half_, text_.size() - 2 * half_);
  }

  [[nodiscard]] std::string text() const {
    if (left_out_ == 0) return text_;
    return text_.substr(0, half_) + "\n[" + std::to_string(left_out_) + " bytes left out]\n" +
           text_.substr(half_);
  }

 private:
  Pipe pipe_;
  std::size_t half_;
  bool is_shown_;
  std::string text_;
  std::size_t left_out_ = 0;
};

}  // namespace capstan::tool
