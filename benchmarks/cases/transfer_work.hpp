#pragma once

#include "cases/workload.hpp"
#include "harness/side.hpp"

#include <cstddef>
#include <cstdint>
#include <span>

// The data and the checks of copies and fills. A side adds the memory and the calls of its API.
namespace capstan::bench {

enum class Direction {
  up,    ///< From the host to the device.
  down,  ///< From the device to the host.
};

/// A copy between the host and device memory.
struct Transfer {
  Direction direction;
  std::size_t bytes;
  bool is_pinned = false;  ///< The host's end is from the driver, and not an ordinary vector.

  [[nodiscard]] std::size_t words() const { return bytes / sizeof(Word); }
};

/// A fill of device memory.
struct Fill {
  std::size_t bytes;
  std::size_t pattern_bytes;  ///< 1 or 4.
};

/// A rectangle in device memory, with gaps between the rows of both its source and its target. In words.
struct Rectangle {
  std::size_t rows;
  std::size_t width;

  [[nodiscard]] std::size_t source_pitch() const { return 2 * width; }
  [[nodiscard]] std::size_t target_pitch() const { return width + width / 2; }
};

class TransferSide : public Side {
 protected:
  /// Copies between the host and the device, and waits until that is complete.
  virtual void copy_and_wait(Direction direction, Word* target, const Word* source, std::size_t words) = 0;
};

/// An operation is a copy and a wait. The host touches its memory between any two.
class CopySide : public TransferSide {
 public:
  void run(std::size_t operations) final;
  void verify() final;

 protected:
  /// Writes all of both ends. The derived constructor calls it.
  void prepare(Direction direction, Word* device, std::span<Word> host);

 private:
  void move(Direction direction);

  Direction direction_{};
  Word* device_ = nullptr;
  std::span<Word> host_;
  Word stamp_ = 1;  ///< The first word, which is new in each upload. The others count up.
};

/// An operation is a fill with a new pattern, and a batch has one wait.
class FillSide : public TransferSide {
 public:
  void run(std::size_t operations) final;
  void verify() final;

 protected:
  explicit FillSide(const Fill& fill) : fill_{fill} {}

  [[nodiscard]] virtual const Word* target() const = 0;
  virtual void submit(std::span<const std::byte> pattern, std::size_t bytes) = 0;
  virtual void finish() = 0;

 private:
  Fill fill_;
  std::uint8_t round_ = 0;
  Word word_ = 0;  ///< What the last fill left in each word.
};

/// An operation is a copy of the rectangle, and a batch has one wait.
class RectangleSide : public TransferSide {
 public:
  void verify() final;

 protected:
  /// Writes all of both ends. The derived constructor calls it.
  void prepare(const Rectangle& rectangle, Word* target, Word* source);

  [[nodiscard]] const Rectangle& rectangle() const { return rectangle_; }

 private:
  Rectangle rectangle_{};
  Word* target_ = nullptr;
};

}  // namespace capstan::bench
