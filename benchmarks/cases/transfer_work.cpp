#include "cases/transfer_work.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace capstan::bench {

void CopySide::prepare(Direction direction, Word* device, std::span<Word> host) {
  direction_ = direction;
  device_ = device;
  host_ = host;
  const auto write_host = [&](bool as_source) {
    if (as_source) {
      std::iota(host.begin(), host.end(), Word{1});
    } else {
      std::ranges::fill(host, 0);
    }
  };
  write_host(direction == Direction::down);
  move(Direction::up);
  write_host(direction == Direction::up);
}

void CopySide::run(std::size_t operations) {
  for (std::size_t done = 0; done < operations; ++done) {
    host_.front() = direction_ == Direction::up ? ++stamp_ : 0;
    move(direction_);
    check_word(0, host_.front(), stamp_);
  }
}

void CopySide::verify() {
  if (direction_ == Direction::up) {
    std::ranges::fill(host_, 0);
    move(Direction::down);
  }
  check_word(0, host_.front(), stamp_);
  for (std::size_t i = 1; i < host_.size(); ++i) check_word(i, host_[i], static_cast<Word>(i + 1));
}

void CopySide::move(Direction direction) {
  const bool is_up = direction == Direction::up;
  copy_and_wait(direction, is_up ? device_ : host_.data(), is_up ? host_.data() : device_, host_.size());
}

void FillSide::run(std::size_t operations) {
  for (std::size_t done = 0; done < operations; ++done) {
    // Four bytes that differ, so that no side can shorten the pattern.
    const Word difference = fill_.pattern_bytes == 1 ? 0 : 0x00010203;
    word_ = (++round_ * 0x01010101U) ^ difference;
    submit(std::as_bytes(std::span{&word_, 1}).first(fill_.pattern_bytes), fill_.bytes);
  }
  finish();
}

void FillSide::verify() {
  constexpr std::size_t piece_words = std::size_t{1} << 22U;
  const std::size_t words = fill_.bytes / sizeof(Word);
  std::vector<Word> piece;
  for (std::size_t start = 0; start < words; start += piece_words) {
    piece.assign(std::min(piece_words, words - start), ~word_);
    copy_and_wait(Direction::down, piece.data(), target() + start, piece.size());
    for (std::size_t i = 0; i < piece.size(); ++i) check_word(start + i, piece[i], word_);
  }
}

void RectangleSide::prepare(const Rectangle& rectangle, Word* target, Word* source) {
  rectangle_ = rectangle;
  target_ = target;
  const std::vector<Word> words = counting_words(rectangle.rows * rectangle.source_pitch() * sizeof(Word));
  copy_and_wait(Direction::up, source, words.data(), words.size());
  const std::vector<Word> zeros(rectangle.rows * rectangle.target_pitch());
  copy_and_wait(Direction::up, target, zeros.data(), zeros.size());
}

void RectangleSide::verify() {
  std::vector<Word> found(rectangle_.rows * rectangle_.target_pitch());
  copy_and_wait(Direction::down, found.data(), target_, found.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::size_t row = i / rectangle_.target_pitch();
    const std::size_t column = i % rectangle_.target_pitch();
    const auto copied = static_cast<Word>(row * rectangle_.source_pitch() + column + 1);
    check_word(i, found[i], column < rectangle_.width ? copied : 0);
  }
}

}  // namespace capstan::bench
