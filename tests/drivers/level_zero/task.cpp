#include "drivers/level_zero/task.hpp"

#include "drivers/level_zero/driver.hpp"

namespace capstan::sim::level_zero {
namespace {

Signals states_of(const Events& events) {
  Signals states;
  for (const auto& event : events) states.push_back(event->signal);
  return states;
}

/// Starts a new state for a counter-based event. Earlier waiters keep the one that they took.
std::shared_ptr<Signal> state_to_signal(Event& event) {
  if (event.counter_based()) {
    const bool host_scope = event.signal->host_scope;
    event.signal = std::make_shared<Signal>();
    event.signal->host_scope = host_scope;
  }
  return event.signal;
}

}  // namespace

Task::Task(Command recorded, std::shared_ptr<Stream> owner, std::uint64_t number)
    : command(std::move(recorded)),
      stream(std::move(owner)),
      sequence(number),
      waits(states_of(command.waits)),
      queries(states_of(command.queries)),
      signal(command.signals ? state_to_signal(*command.signals) : command.fence),
      history(stream->context->observed) {
  for (const auto& resource : command.resources) ++resource->uses;
  for (const auto& state : waits) state->waiters.insert(sequence);
  for (const auto& state : queries) state->queries.insert(sequence);
  if (command.resets) ++command.resets->signal->resetters;
  if (command.reaches_indirectly) stream->context->indirect_launches.insert(sequence);
  if (!signal) return;
  if (signal->signallers + (signal->signalled ? 1 : 0) > signal->resetters) {
    driver().report(command.name,
                    "rule 2: it signals an event or fence that was not reset since its last use");
  }
  ++signal->signallers;
}

void Task::release() {
  finished = true;
  for (const auto& resource : command.resources) --resource->uses;
  for (const auto& state : waits) state->waiters.erase(sequence);
  for (const auto& state : queries) state->queries.erase(sequence);
  if (command.resets) --command.resets->signal->resetters;
  if (command.reaches_indirectly) stream->context->indirect_launches.erase(sequence);
  if (signal) --signal->signallers;
}

}  // namespace capstan::sim::level_zero
