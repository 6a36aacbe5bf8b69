#pragma once

#include <array>
#include <string_view>

namespace capstan::backend {

/// The driver faults that a device has. A backend sets them, and `CAPSTAN_QUIRKS` overrides them.
struct Quirks {
  bool brittle_spirv = false;
  bool coherent_host_buffers = false;
  bool early_copy_reads = false;
  bool host_held_callbacks = false;
  bool host_held_waits = false;
  bool joined_launches = false;
  bool leaky_fills = false;
  bool padded_local_arguments = false;
  bool repeated_loads = false;
  bool faulty_specialization = false;
  bool row_copies_only = false;
  bool separate_svm_copies = false;
  bool shared_in_host_memory = false;
  bool shared_local_variables = false;
  bool shared_pointer_lists = false;
  bool slow_copy_waits = false;
  bool slow_event_waits = false;
  bool slow_fills = false;
  bool slow_markers = false;
  bool slow_pageable_copies = false;
  bool stuck_pointer_arguments = false;
  bool svm_arguments_only = false;
  bool translated_spirv = false;
  bool unbuffered_1d_arrays = false;
  bool unordered_staging = false;
  bool whole_shared_moves = false;
};

struct QuirkEntry {
  bool Quirks::* flag;
  std::string_view name;
  std::string_view reason;
};

/// A way round a fault that is right and cheap on every driver is always taken, and has no entry.
inline constexpr std::array quirk_table{
    // The compiler of Intel's GPU driver 22.43 crashes on a switch with two edges to a block that has a phi,
    // and on a cast of a built-in variable, as DPC++ makes with -O2. It cannot link a write to an image array
    // that says how to extend its texel. Tests: builds.hip, builds.sycl and Images.*.
    QuirkEntry{&Quirks::brittle_spirv, "brittle_spirv",
               "the driver's compiler crashes on some valid SPIR-V, so that is rewritten in a plainer form"},
    // On NVIDIA 580, a mapped buffer from clCreateBufferNV that lies on the host has one address on both
    // sides, and each sees the other's writes. Test: PinnedMemory.*.
    QuirkEntry{
        &Quirks::coherent_host_buffers, "coherent_host_buffers",
        "buffers on the host are coherent with kernels, so host memory comes from them and needs no maps"},
    // NVIDIA 580 reads a copy's ordinary memory as soon as no user event holds the copy back, even if an
    // earlier copy has yet to write it. Test: conformance.early_reads.
    QuirkEntry{&Quirks::early_copy_reads, "early_copy_reads",
               "the driver reads ordinary memory ahead of a copy to it, so the host waits between the two"},
    // Under OpenCL, reported for Intel Data Center GPU Max. Under Level Zero, Intel's driver runs all lists
    // of an engine in one stream, does small copies inside the append, and moves shared memory at the append.
    // PoCL 3.1's `basic` device deadlocks when a user event releases a command. Tests:
    // conformance.stuck_user_events, conformance.host_held and conformance.basic_device.
    QuirkEntry{
        &Quirks::host_held_callbacks, "host_held_callbacks",
        "the driver cannot safely wait for the host, so commands behind a callback are held on the host"},
    // PoCL 3.1's `basic` device also deadlocks when another device's event releases a command.
    // Test: conformance.basic_and_pthread.
    QuirkEntry{
        &Quirks::host_held_waits, "host_held_waits",
        "the driver cannot safely wait for an unfinished event, so the host waits for other queues' events"},
    // NVIDIA 580 takes 5 to 8 µs for a launch, and cannot record any. Test: conformance.joined.
    QuirkEntry{&Quirks::joined_launches, "joined_launches",
               "a launch is slow, so a replay runs each chain of small translated kernels as one"},
    // NVIDIA 580 keeps 720 bytes for each clEnqueueSVMMemFill, and with them the context. PoCL 5 and 6 keep
    // the pattern of each fill. Tests: conformance.leaky_fills, and Commands.* in stress.
    QuirkEntry{&Quirks::leaky_fills, "leaky_fills",
               "each of the driver's fills leaks, so a buffer over the same bytes is filled"},
    // NVIDIA 580 keeps the first byte of local memory for itself, and refuses local arguments that end past
    // 48 KiB. At compute capability 9.0, local variables may go on to the hardware's limit.
    // Test: LocalMemories.* in conformance.no_spirv.
    QuirkEntry{&Quirks::padded_local_arguments, "padded_local_arguments",
               "local arguments cannot have all of the local memory, so a kernel from SPIR-V is built again "
               "with a variable in their place"},
    // PoCL 7.1 loads a value again after a barrier, when another work-item may have overwritten it. Its
    // setting is for the whole process, so the backend makes it, and `POCL_PREGION_VALUE_REMAT=1` overrides
    // that where `CAPSTAN_QUIRKS` cannot. Test: DriverFaults.* in conformance.pocl7.
    QuirkEntry{&Quirks::repeated_loads, "repeated_loads",
               "the driver's compiler may repeat a load after a barrier, so that optimisation is turned off"},
    // In their code for groups that are one work-item wide, PoCL 3.1 and 7.1 run the first work-item twice up
    // to a barrier that depends on a branch. As above, `POCL_WORK_GROUP_SPECIALIZATION=1` overrides the
    // backend. Test: DriverFaults.* in conformance.pocl and conformance.pocl7.
    QuirkEntry{&Quirks::faulty_specialization, "faulty_specialization",
               "the driver's code for one size of group may be wrong, so it compiles kernels for any size"},
    // OpenCL's USM extension has no rectangular copy, and only on a CPU does a buffer over USM stand for the
    // same bytes. Test: conformance.row_copies.
    QuirkEntry{&Quirks::row_copies_only, "row_copies_only",
               "the driver copies USM only row by row, so a kernel copies regions"},
    // NVIDIA 580 keeps the two sides of SVM apart. Kernels use the device's, mapped or not, and only a map
    // overwrites the host's. Test: UnusedMemory.*.
    QuirkEntry{&Quirks::separate_svm_copies, "separate_svm_copies",
               "the host's side of SVM stays usable while kernels run, so the two sides' changes are merged"},
    // Intel's integrated GPUs report no concurrent access to shared memory. Their host memory is as fast, and
    // has atomics. It overrides `whole_shared_moves`. Test: conformance.shared_in_host.
    QuirkEntry{&Quirks::shared_in_host_memory, "shared_in_host_memory",
               "the host cannot use one shared block while a kernel uses its neighbour, so shared memory "
               "stays on the host"},
    // PoCL 7.1 gives all work-groups one copy of a local variable if the module's source is OpenCL C++, as
    // DPC++'s is. Test: LocalMemory.* in sycl.pocl7.
    QuirkEntry{
        &Quirks::shared_local_variables, "shared_local_variables",
        "groups share the local variables of SPIR-V from OpenCL C++, so the module names another language"},
    // If a kernel gets a new list of SVM pointers while NVIDIA 580 holds back a launch of it,
    // clReleaseContext never returns. Test: conformance.stuck_pointers.
    QuirkEntry{&Quirks::shared_pointer_lists, "shared_pointer_lists",
               "a pending launch shares its kernel's list of reachable memory, so the driver's kernel is "
               "made anew for a new list"},
    // On NVIDIA 580, PoCL and Intel's CPU driver, a marker behind a copy of ordinary memory ends 2 to 8 µs
    // after the copy's own event. Test: conformance.slow_copy_waits.
    QuirkEntry{
        &Quirks::slow_copy_waits, "slow_copy_waits",
        "a marker behind a copy of ordinary memory is slow, so a copy that a wait may follow gets an event"},
    // On Intel's CPU driver, a wait that starts about 1 µs after a short kernel's enqueue takes three times
    // as long as one for a marker behind it. Test: conformance.slow_event_waits.
    QuirkEntry{
        &Quirks::slow_event_waits, "slow_event_waits",
        "the driver may be slow to end a wait for a command's event, so a marker behind it is waited for"},
    // Intel's CPU driver fills with anything but one byte at a fifth of a kernel's rate, NVIDIA 580 at a
    // fifteenth to four fifths, and PoCL on one core. Test: conformance.slow_transfers.
    QuirkEntry{&Quirks::slow_fills, "slow_fills", "the driver fills slowly, so a kernel does large fills"},
    // On NVIDIA 580, a wait for a marker takes 2.5 µs longer than clFinish, which there neither holds up
    // other threads' commands nor waits for them. Test: conformance.slow_markers.
    QuirkEntry{&Quirks::slow_markers, "slow_markers",
               "a marker is slow, so finish uses the driver's own call"},
    // NVIDIA 580 copies ordinary memory on the calling thread, at a fifth of the bus's rate.
    // Test: conformance.slow_transfers.
    QuirkEntry{
        &Quirks::slow_pageable_copies, "slow_pageable_copies",
        "the driver copies ordinary memory slowly, so threads pass large copies through pinned memory"},
    // NVIDIA 580 ignores a null SVM pointer, and refuses to launch after a null buffer has replaced a
    // pointer. Test: conformance.stuck_pointers.
    QuirkEntry{&Quirks::stuck_pointer_arguments, "stuck_pointer_arguments",
               "a pointer argument cannot be changed to null, so the driver's kernel is made anew for that"},
    // NVIDIA 580 refuses a launch that has a pointer argument outside SVM, even one that the kernel never
    // follows, and Intel's GPU drivers the argument. Tests: hip_runtime.no_spirv, and ForeignPointers.*.
    QuirkEntry{
        &Quirks::svm_arguments_only, "svm_arguments_only",
        "a pointer argument must point into an allocation, so kernels from SPIR-V take others as integers"},
    // PoCL 6.0 aborts on most of HIP's SPIR-V, and gets a ballot within a branch wrong. Test: spirv.
    QuirkEntry{&Quirks::translated_spirv, "translated_spirv",
               "the driver's own SPIR-V is not to be used, so modules are translated to OpenCL C"},
    // NVIDIA 580 refuses a copy between a buffer and any layer of a one-dimensional array but the first.
    // Test: Images.KernelsReadAndWriteEveryType.
    QuirkEntry{&Quirks::unbuffered_1d_arrays, "unbuffered_1d_arrays",
               "the driver cannot copy between a buffer and an array of one-dimensional images, so those "
               "pixels pass through host memory"},
    // From Xe2, Intel's GPU drivers pass ordinary memory through staging buffers inside the call, whatever is
    // pending, unless the copy has a wait list. Test: Transfers.* on level-zero, and conformance.staging.
    QuirkEntry{&Quirks::unordered_staging, "unordered_staging",
               "the driver copies ordinary memory ahead of earlier commands unless the copy waits for an "
               "event, so it is given one"},
    // Intel's discrete GPUs move a whole driver allocation at a submission, and back when the host touches
    // any of it, even while a kernel runs. Test: SharedMoves.*.
    QuirkEntry{&Quirks::whole_shared_moves, "whole_shared_moves",
               "the driver moves a shared allocation as a whole, so each shared block has one of its own"},
};

}  // namespace capstan::backend
