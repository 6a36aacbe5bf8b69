#include "cases/workload.hpp"

#include "add_ticket.cl.hpp"
#include "bulk.cl.hpp"

#include <fmt/format.h>

#include <numeric>
#include <stdexcept>

namespace capstan::bench {

const EmbeddedProgram& ticket_program() { return kernels::add_ticket; }

std::string_view bulk_source() { return kernels::bulk.source; }

void Ledger::check(std::size_t counter, Word found) const {
  if (found == sums_[counter]) return;
  throw std::runtime_error{
      fmt::format("counter {} holds {}, but its launches add up to {}", counter, found, sums_[counter])};
}

void wrong_word(std::size_t index, Word found, Word expected) {
  throw std::runtime_error{fmt::format("word {} is {:#x}, not {:#x}", index, found, expected)};
}

void CallbackLog::on_callback(Word ticket) noexcept {
  const Word sum = sum_ += ticket;
  const bool is_in_order = last_ticket_.exchange(ticket) + 1 == ticket;
  if (!is_in_order || (counter_ != nullptr && *counter_ != sum)) ++faults_;
}

void CallbackLog::check(Word last_ticket) const {
  if (faults_ != 0) {
    throw std::runtime_error{
        fmt::format("{} callbacks ran out of order or read a wrong sum", faults_.load())};
  }
  if (last_ticket_ != last_ticket) {
    throw std::runtime_error{fmt::format("{} callbacks ran, not {}", last_ticket_.load(), last_ticket)};
  }
}

std::vector<Word> counting_words(std::size_t bytes) {
  std::vector<Word> words(bytes / sizeof(Word));
  std::iota(words.begin(), words.end(), 1);
  return words;
}

void check_counting(const std::vector<Word>& words) {
  for (std::size_t i = 0; i < words.size(); ++i) check_word(i, words[i], static_cast<Word>(i + 1));
}

}  // namespace capstan::bench
