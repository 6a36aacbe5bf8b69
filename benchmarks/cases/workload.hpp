#pragma once

#include <capstan/program.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

// The work that Capstan's sides and the raw sides both do, and the checks on it.
namespace capstan::bench {

using Word = std::uint32_t;

/// The program in add_ticket.cl.
const EmbeddedProgram& ticket_program();
inline constexpr const char* kernel_name = "add_ticket";
inline constexpr const char* scratch_kernel_name = "add_ticket_through";

/// The source of bulk.cl, whose kernels run over whole arrays.
std::string_view bulk_source();

/// The size of an allocation, unless a case copies it. A counter is the first word of one.
inline constexpr std::size_t allocation_bytes = 4096;

/// Where the counter of a case with callbacks lives.
enum class CallbackReads {
  nothing,        ///< In device memory.
  shared_memory,  ///< In shared memory, where each callback reads it.
};

/// Hands out tickets, and knows what each counter must hold.
class Ledger {
 public:
  explicit Ledger(std::size_t counters) : sums_(counters) {}

  /// The ticket for a launch on this counter. They count up from 1.
  Word issue(std::size_t counter) {
    sums_[counter] += ++last_ticket_;
    return last_ticket_;
  }

  /// Throws unless `found` is the sum of the counter's tickets.
  void check(std::size_t counter, Word found) const;

 private:
  std::vector<Word> sums_;
  Word last_ticket_ = 0;
};

[[noreturn]] void wrong_word(std::size_t index, Word found, Word expected);

/// Throws unless the word at this index of a result is as expected.
inline void check_word(std::size_t index, Word found, Word expected) {
  if (found != expected) wrong_word(index, found, expected);
}

/// What the cases that copy put in their source: this many bytes of words that count up from 1.
std::vector<Word> counting_words(std::size_t bytes);

/// Throws unless these are such words.
void check_counting(const std::vector<Word>& words);

/// The body of every callback, for sides that follow each launch on one counter with one callback.
class CallbackLog {
 public:
  /// Each callback reads `counter`, unless it is null.
  explicit CallbackLog(const Word* counter) : counter_{counter} {}

  /// The callback that follows the launch with this ticket.
  void on_callback(Word ticket) noexcept;

  /// Throws unless exactly the callbacks up to this ticket ran, in order, and each read the right sum.
  void check(Word last_ticket) const;

 private:
  const Word* counter_;
  // Atomic because the order under test is all that keeps a driver's threads apart.
  std::atomic<Word> last_ticket_{0};
  std::atomic<Word> sum_{0};
  std::atomic<std::size_t> faults_{0};
};

}  // namespace capstan::bench
