#include "raw/launcher.hpp"

#include <utility>
#include <vector>

namespace capstan::bench::raw {

Launcher::Launcher(const Device& device, MemoryKind kind, std::size_t counters, const char* kernel)
    : Launcher{Session{device}, kind, counters, kernel} {}

Launcher::Launcher(Session session, MemoryKind kind, std::size_t counters, const char* kernel)
    : session_{std::move(session)},
      kernel_{make_kernel(session_.build(ticket_program().source), kernel)},
      ledger_{counters} {
  for (std::size_t index = 0; index < counters; ++index) counters_.emplace_back(session_, kind).store(0);
}

void Launcher::declare_bystanders(std::size_t count) {
  std::vector<void*> pointers(count);
  for (void*& pointer : pointers) pointer = bystanders_.emplace_back(session_, MemoryKind::device).data();
  if (session_.usm()) {
    // Intel's CPU driver refuses a launch with listed allocations unless their kind is allowed too.
    const cl_bool allowed = CL_TRUE;
    check("clSetKernelExecInfo",
          clSetKernelExecInfo(kernel_.get(), CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                              sizeof(allowed), &allowed));
  }
  const cl_kernel_exec_info list =
      session_.usm() ? CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL : CL_KERNEL_EXEC_INFO_SVM_PTRS;
  check("clSetKernelExecInfo", clSetKernelExecInfo(kernel_.get(), list, count * sizeof(void*),
                                                   static_cast<const void*>(pointers.data())));
}

Word Launcher::launch(std::size_t index, const Sync& sync) {
  constexpr std::size_t one = 1;
  if (bound_ != index) bind(index);
  const Word ticket = ledger_.issue(index);
  check("clSetKernelArg", clSetKernelArg(kernel_.get(), 1, sizeof(ticket), &ticket));
  check("clEnqueueNDRangeKernel",
        clEnqueueNDRangeKernel(session_.queue(), kernel_.get(), 1, nullptr, &one, &one, sync.wait_count(),
                               sync.wait_list(), sync.signal));
  return ticket;
}

void Launcher::verify() {
  for (std::size_t index = 0; index < counters_.size(); ++index)
    ledger_.check(index, counters_[index].load());
}

void Launcher::bind(std::size_t index) {
  set_pointer(0, counters_[index]);
  bound_ = index;
}

void Launcher::set_pointer(cl_uint argument, const Buffer& buffer) {
  session_.set_pointer(kernel_.get(), argument, buffer.data());
}

}  // namespace capstan::bench::raw
