#include "cases/workload.hpp"

#include "add_ticket.cl.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace capstan::bench {

const EmbeddedProgram& ticket_program() { return kernels::add_ticket; }

void Ledger::check(std::size_t counter, Word found) const {
  if (found == sums_[counter]) return;
  throw std::runtime_error{
      fmt::format("counter {} holds {}, but its launches add up to {}", counter, found, sums_[counter])};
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

}  // namespace capstan::bench
