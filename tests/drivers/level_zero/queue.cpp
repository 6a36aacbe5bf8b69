// Command queues, which execute regular lists, and their fences.

#include "drivers/level_zero/entry.hpp"
#include "drivers/level_zero/list.hpp"

namespace capstan::sim::level_zero {
namespace {

struct Queue : Object {
  using Handle = ze_command_queue_handle_t;
  static constexpr const char* kind = "queue";

  std::shared_ptr<Device> device;
  std::uint32_t ordinal = 0;
  std::optional<Channel> channel;

  Context& context() const { return *channel->stream->context; }
};

struct Fence : Object {
  using Handle = ze_fence_handle_t;
  static constexpr const char* kind = "fence";

  std::shared_ptr<Queue> queue;
  std::shared_ptr<Signal> signal = std::make_shared<Signal>();
};

void create_queue(ze_context_handle_t handle, ze_device_handle_t device,
                  const ze_command_queue_desc_t* description, ze_command_queue_handle_t* out) {
  const auto context = lookup_working(handle);
  const auto queue = std::make_shared<Queue>();
  queue->device = context->lookup_device(device);
  queue->channel.emplace(context, description, false);
  queue->ordinal = description->ordinal;
  hand_out(queue, context, out);
}

std::shared_ptr<List> lookup_to_execute(ze_command_list_handle_t handle, const Queue& queue) {
  auto list = lookup<List>(handle);
  if (!list->closed) throw Violation("a list is immediate or not closed");
  if (list->context.get() != &queue.context() || !list->device->covers(*queue.device) ||
      list->ordinal != queue.ordinal) {
    throw Violation("a list was made for another context, device or queue group")
        .returning(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
  }
  for (const Command& command : list->recorded) {
    if (std::ranges::any_of(command.resources, &Resource::destroyed)) {
      throw Violation("rule 3: {} in the list uses something that was destroyed or freed", command.name);
    }
  }
  return list;
}

void execute_lists(ze_command_queue_handle_t handle, std::uint32_t count, ze_command_list_handle_t* handles,
                   ze_fence_handle_t fence_handle) {
  const auto queue = lookup<Queue>(handle);
  queue->context().require_working();
  require(count > 0, ZE_RESULT_ERROR_INVALID_SIZE);
  std::vector<std::shared_ptr<List>> lists;
  for (const auto& list : required(handles, count)) lists.push_back(lookup_to_execute(list, *queue));
  const auto fence = fence_handle != nullptr ? lookup<Fence>(fence_handle) : nullptr;
  if (fence && fence->queue != queue) {
    throw Violation("the fence belongs to another queue")
        .returning(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  }

  for (const auto& list : lists) {
    for (Command command : list->recorded) {
      command.resources.insert(command.resources.end(), {list, queue});
      driver().scheduler.submit(queue->channel->stream, std::move(command));
    }
  }
  if (fence) {
    Command command;
    command.name = "an execution";
    command.after_earlier = true;
    command.fence = fence->signal;
    command.resources = {fence, queue};
    driver().scheduler.submit(queue->channel->stream, std::move(command));
  }
  queue->channel->block_if_synchronous();
}

bool synchronize_queue(ze_command_queue_handle_t handle, std::uint64_t timeout) {
  const auto queue = lookup<Queue>(handle);
  return driver().scheduler.synchronize(*queue->channel->stream, timeout);
}

void create_fence(ze_command_queue_handle_t queue, const ze_fence_desc_t* description,
                  ze_fence_handle_t* out) {
  const auto fence = std::make_shared<Fence>();
  fence->queue = lookup<Queue>(queue);
  fence->queue->context().require_working();
  require(typed(description, ZE_STRUCTURE_TYPE_FENCE_DESC).flags <= ZE_FENCE_FLAG_SIGNALED,
          ZE_RESULT_ERROR_INVALID_ENUMERATION);
  fence->signal->signalled = description->flags == ZE_FENCE_FLAG_SIGNALED;
  fence->signal->host_scope = true;
  hand_out(fence, fence->queue, out);
}

bool synchronize_fence(ze_fence_handle_t handle, std::uint64_t timeout) {
  const auto fence = lookup<Fence>(handle);
  return await_signal(*fence->signal, fence->queue->context(), timeout);
}

bool query_fence(ze_fence_handle_t handle) { return synchronize_fence(handle, 0); }

void reset_fence(ze_fence_handle_t handle) {
  const auto fence = lookup<Fence>(handle);
  fence->signal->signalled = false;
  if (fence->uses > 0) throw Violation("rule 2: reset a fence that an unfinished execution signals");
}

}  // namespace

void add_queue_calls(Tables& tables) {
  CAPSTAN_SIM_ENTRY(CommandQueue, Create, create_queue);
  CAPSTAN_SIM_ENTRY(CommandQueue, Destroy, destroy<Queue>);
  CAPSTAN_SIM_ENTRY(CommandQueue, ExecuteCommandLists, execute_lists);
  CAPSTAN_SIM_ENTRY(CommandQueue, Synchronize, synchronize_queue);
  CAPSTAN_SIM_ENTRY(Fence, Create, create_fence);
  CAPSTAN_SIM_ENTRY(Fence, Destroy, destroy<Fence>);
  CAPSTAN_SIM_ENTRY(Fence, HostSynchronize, synchronize_fence);
  CAPSTAN_SIM_ENTRY(Fence, QueryStatus, query_fence);
  CAPSTAN_SIM_ENTRY(Fence, Reset, reset_fence);
}

}  // namespace capstan::sim::level_zero
