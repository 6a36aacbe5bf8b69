// Commands that order others or tell when they ran: barriers, events and timestamps.

#include "drivers/level_zero/entry.hpp"
#include "drivers/level_zero/operand.hpp"

namespace capstan::sim::level_zero {
namespace {

void append_barrier(ze_command_list_handle_t list, ze_event_handle_t signal, std::uint32_t wait_count,
                    ze_event_handle_t* waits) {
  Command command;
  command.name = "a barrier";
  command.after_earlier = wait_count == 0;
  command.before_later = true;
  lookup_open(list)->append(std::move(command), {signal, wait_count, waits});
}

/// With CAPSTAN_SIM_LAUNCHES=skip.
ze_result_t skip_barrier(ze_command_list_handle_t list, ze_event_handle_t signal, std::uint32_t wait_count,
                         ze_event_handle_t* waits) {
  if (signal == nullptr && wait_count == 0) return ZE_RESULT_SUCCESS;
  return entry<"zeCommandListAppendBarrier", append_barrier>(list, signal, wait_count, waits);
}

void append_wait(ze_command_list_handle_t list, std::uint32_t count, ze_event_handle_t* events) {
  require(events != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  Command command;
  command.name = "a wait";
  command.before_later = true;
  lookup_open(list)->append(std::move(command), {nullptr, count, events});
}

/// It is no barrier: it need not wait for earlier commands.
void append_signal(ze_command_list_handle_t list, ze_event_handle_t event) {
  require(event != nullptr, ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  Command command;
  command.name = "a signal";
  command.has_duration = false;
  lookup_open(list)->append(std::move(command), {event});
}

void append_reset(ze_command_list_handle_t handle, ze_event_handle_t event) {
  const auto list = lookup_open(handle);
  Command command;
  command.name = "a reset";
  command.resets = list->use_event(command, event);
  command.resets->check_not_counter_based();
  command.work = [](Task& task) {
    if (const auto broken = task.command.resets->signal->reset(task.sequence))
      driver().report(task.command.name, *broken);
  };
  list->append(std::move(command), {});
}

Operand timestamp_operand(Command& command, const List& list, const void* pointer, std::size_t size) {
  if (address_of(pointer) % alignof(std::uint64_t) != 0)
    throw Violation("{} is not aligned for a timestamp", pointer);
  return {command, list, pointer, size};
}

void append_global_timestamp(ze_command_list_handle_t handle, std::uint64_t* out, ze_event_handle_t signal,
                             std::uint32_t wait_count, ze_event_handle_t* waits) {
  const auto list = lookup_open(handle);
  Command command;
  command.name = "a timestamp";
  command.work = [target = timestamp_operand(command, *list, out, sizeof *out)](Task& task) {
    const std::uint64_t now = driver().timer.global(Clock::now());
    target.write(task, 0, sizeof now, &now);
  };
  list->append(std::move(command), {signal, wait_count, waits});
}

void write_timestamps(Task& task, const std::vector<Operand>& targets) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    ze_kernel_timestamp_result_t result = task.queries[i]->timestamps();
    if (!task.queries[i]->signalled) {
      driver().report(task.command.name, "rule 12: it ran while one of its events was not signalled");
      std::memset(&result, 0xDD, sizeof result);
    }
    targets[i].write(task, 0, sizeof result, &result);
  }
}

void append_timestamp_query(ze_command_list_handle_t handle, std::uint32_t count, ze_event_handle_t* events,
                            void* out, const std::size_t* offsets, ze_event_handle_t signal,
                            std::uint32_t wait_count, ze_event_handle_t* waits) {
  constexpr std::size_t size = sizeof(ze_kernel_timestamp_result_t);
  const auto list = lookup_open(handle);
  require(out != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  Command command;
  command.name = "a timestamp query";
  std::vector<Operand> targets;
  for (const auto& event : required(events, count)) {
    command.queries.push_back(list->use_event(command, event));
    command.queries.back()->check_has_timestamps();
    const std::size_t offset = offsets != nullptr ? offsets[targets.size()] : targets.size() * size;
    targets.push_back(timestamp_operand(command, *list, static_cast<std::byte*>(out) + offset, size));
  }
  command.work = [targets = std::move(targets)](Task& task) { write_timestamps(task, targets); };
  list->append(std::move(command), {signal, wait_count, waits});
}

}  // namespace

void add_ordering_calls(Tables& tables) {
  CAPSTAN_SIM_ENTRY(CommandList, AppendBarrier, append_barrier);
  CAPSTAN_SIM_ENTRY(CommandList, AppendWaitOnEvents, append_wait);
  CAPSTAN_SIM_ENTRY(CommandList, AppendSignalEvent, append_signal);
  CAPSTAN_SIM_ENTRY(CommandList, AppendEventReset, append_reset);
  CAPSTAN_SIM_ENTRY(CommandList, AppendWriteGlobalTimestamp, append_global_timestamp);
  CAPSTAN_SIM_ENTRY(CommandList, AppendQueryKernelTimestamps, append_timestamp_query);
  if (driver().skips_launches) tables.CommandList.pfnAppendBarrier = skip_barrier;
}

}  // namespace capstan::sim::level_zero
