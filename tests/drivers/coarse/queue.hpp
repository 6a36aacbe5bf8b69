#pragma once

#include "drivers/coarse/event.hpp"

#include <deque>

namespace capstan::sim::coarse {

struct Queue : Object {
  using Handle = cl_command_queue;
  static constexpr const char* kind = "queue";
  static constexpr cl_int invalid = CL_INVALID_COMMAND_QUEUE;

  std::shared_ptr<Context> context;
  std::shared_ptr<Device> device;
  cl_command_queue_properties flags = 0;
  std::vector<cl_queue_properties> properties;

  std::deque<std::shared_ptr<Event>> pending;  ///< Unfinished commands, oldest first.
  std::size_t unflushed = 0;                   ///< How many at the back of `pending` have not been flushed.
};

/// The last three parameters of every clEnqueue call.
struct EventParameters {
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event_out;
};

/// Adds a command to a queue, and if `blocking`, flushes and waits for it. `work` may be empty.
void enqueue(const std::shared_ptr<Queue>& queue, cl_command_type type, EventParameters events, Work work,
             cl_bool blocking = CL_FALSE, const std::shared_ptr<HostSource>& source = nullptr);

}  // namespace capstan::sim::coarse
