# The fixtures and capstan::conformance::run, which other suites share.
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(capstan_conformance_support OBJECT ${sources})
capstan_test_defaults(capstan_conformance_support)
target_include_directories(capstan_conformance_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(capstan_conformance_support PUBLIC
  Capstan::capstan capstan_sim_control GTest::gtest Threads::Threads)
capstan_add_kernels(capstan_conformance_support FILES kernels/stamp.cl kernels/store.cl kernels/suite.cl)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_library(capstan_conformance_cases OBJECT ${sources})
capstan_test_defaults(capstan_conformance_cases)
# As one unit, the suite would take too long to rebuild after an edit.
set_target_properties(capstan_conformance_cases PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
target_link_libraries(capstan_conformance_cases PUBLIC capstan_conformance_support)
capstan_add_kernels(capstan_conformance_cases FILES
  kernels/library.cl kernels/outer.cl kernels/pixels.cl kernels/reach.cl kernels/regions.cl kernels/specialized.cl kernels/stamp.cl
  kernels/store.cl kernels/suite.cl kernels/tunable.cl kernels/unlinked.cl)
capstan_add_kernels(capstan_conformance_cases FILES kernels/links.cl kernels/variable.cl FLAGS -cl-std=CL2.0)

add_executable(capstan_conformance main.cpp)
capstan_test_defaults(capstan_conformance)
target_link_libraries(capstan_conformance PRIVATE capstan_conformance_cases capstan_conformance_support)
# This case replaces operator new, which neither the sanitizers nor another executable should have to share.
if(NOT CAPSTAN_SANITIZE)
  target_sources(capstan_conformance PRIVATE heap_counter.cpp heap_use.cpp)
endif()

function(add_conformance_run name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILTER" "DRIVERS;ENVIRONMENT")
  foreach(driver IN LISTS arg_DRIVERS)
    set(filter "${arg_FILTER}")
    # That PoCL tells no kernel's local memory.
    if(CAPSTAN_HAS_POCL_6 AND driver MATCHES "^(pocl|coarse|level-zero)$")
      if(NOT filter MATCHES -)
        string(APPEND filter -)
      endif()
      string(APPEND filter :Programs.AKernelKnowsItsLimits*)
    endif()
    list(TRANSFORM filter PREPEND --gtest_filter=)
    capstan_add_driver_test(NAME ${name} DRIVERS ${driver} ENVIRONMENT ${arg_ENVIRONMENT} TIMEOUT 900
      COMMAND capstan_conformance --gtest_brief=1 ${filter})
  endforeach()
endfunction()

set(quirk CAPSTAN_QUIRKS=host_held_callbacks)
set(quirk_filter -Cache.*:Devices.*:Discovery.*:Includes.*:Programs.*:Settings.*:Sources.*:Spirv.*)
add_conformance_run(conformance DRIVERS pocl pocl7 intel-cpu nvidia coarse)
add_conformance_run(conformance.strict DRIVERS coarse ENVIRONMENT CAPSTAN_SIM_SVM=strict
  FILTER -Cache.*:Discovery.*:Programs.*:Settings.*:Sources.*)
add_conformance_run(conformance.host_held DRIVERS pocl ENVIRONMENT ${quirk} FILTER ${quirk_filter})
add_conformance_run(conformance.stuck_user_events DRIVERS coarse
  ENVIRONMENT ${quirk} CAPSTAN_SIM_USER_EVENTS=stuck FILTER ${quirk_filter})
add_conformance_run(conformance.stuck_pointers DRIVERS coarse level-zero
  ENVIRONMENT CAPSTAN_QUIRKS=stuck_pointer_arguments,shared_pointer_lists CAPSTAN_SIM_POINTER_ARGUMENTS=stuck
              CAPSTAN_SIM_POINTER_LISTS=shared CAPSTAN_SIM_KERNEL_RELEASE=unsafe CAPSTAN_SIM_SPIRV=0
  FILTER Launches.*)
add_conformance_run(conformance.no_spirv DRIVERS coarse ENVIRONMENT ${CAPSTAN_LIKE_NVIDIA}
  FILTER *Spirv*:ForeignPointers.*:Images.*:Cache.*:Devices.*:Launches.*:LocalMemories.*:Programs.*:Sources.*)
add_conformance_run(conformance.slow_transfers DRIVERS coarse
  ENVIRONMENT CAPSTAN_QUIRKS=slow_fills,slow_pageable_copies FILTER LargeTransfers.*)
add_conformance_run(conformance.early_reads DRIVERS coarse
  ENVIRONMENT CAPSTAN_QUIRKS=early_copy_reads CAPSTAN_SIM_COPY_READS=early FILTER Transfers.*:DriverUse.ACopyOfOrdinary*)
add_conformance_run(conformance.staging DRIVERS coarse
  ENVIRONMENT CAPSTAN_QUIRKS=unordered_staging CAPSTAN_SIM_COPY_READS=staged FILTER Transfers.*)
add_conformance_run(conformance.leaky_fills DRIVERS coarse ENVIRONMENT CAPSTAN_QUIRKS=leaky_fills
  FILTER *Transfers.*Fill*:DriverUse.AFill*:DriverFailures.*:TransferCalls.*)
add_conformance_run(conformance.slow_copy_waits DRIVERS coarse ENVIRONMENT CAPSTAN_QUIRKS=slow_copy_waits
  FILTER Transfers.*:DriverUse.ACopyOfOrdinary*)
add_conformance_run(conformance.slow_event_waits DRIVERS coarse level-zero
  ENVIRONMENT CAPSTAN_QUIRKS=slow_event_waits FILTER Events.*:*Failures.*:DriverUse.AWaitForTheLast*)
add_conformance_run(conformance.slow_markers DRIVERS coarse ENVIRONMENT CAPSTAN_QUIRKS=slow_markers
  FILTER Callbacks.*:Events.*:Queues.*:*Failures.*:QuickFinish.*)
add_conformance_run(conformance.joined DRIVERS intel-cpu nvidia coarse
  ENVIRONMENT CAPSTAN_QUIRKS=joined_launches,translated_spirv CAPSTAN_SIM_NEEDS_INTEL_CPU=1 FILTER Chain*:LocalMemories.AChain*)
add_conformance_run(conformance.row_copies DRIVERS pocl7 intel-cpu coarse
  ENVIRONMENT CAPSTAN_QUIRKS=row_copies_only FILTER *Transfer*.*Region*:*Interleave:PeerCopies.*Rectangle*)
add_conformance_run(conformance.unbuffered DRIVERS pocl ENVIRONMENT CAPSTAN_QUIRKS=unbuffered_1d_arrays FILTER Images.Kernels*)
set(basic_filter DriverFaults.*:Callbacks.*:Events.*:PeerEvents.*)
add_conformance_run(conformance.basic_device DRIVERS pocl pocl7 ENVIRONMENT POCL_DEVICES=basic FILTER ${basic_filter})
add_conformance_run(conformance.basic_and_pthread DRIVERS pocl
  ENVIRONMENT "POCL_DEVICES=basic pthread" FILTER ${basic_filter})
set(two_device_filter *Devices.*:Peer*-*Staging*)
add_conformance_run(conformance.two_devices DRIVERS pocl
  ENVIRONMENT "POCL_DEVICES=pthread pthread" FILTER ${two_device_filter})
add_conformance_run(conformance.two_devices DRIVERS pocl7 ENVIRONMENT "POCL_DEVICES=cpu cpu" FILTER ${two_device_filter})
add_conformance_run(conformance.16_devices DRIVERS level-zero
  ENVIRONMENT CAPSTAN_SIM_DEVICES=16 FILTER PeerQueries.*:PeerRing.*)
add_conformance_run(conformance.two_backends DRIVERS level-zero+pocl level-zero+coarse
  FILTER PeerQueries.*:PeerRing.*:PeerCopies.*:PeerEvents.*)

# Each profile under each loader, and each run with a seed of its own.
set(seed 0)
foreach(loader system conda-forge)
  foreach(profile current old)
    math(EXPR seed "${seed} + 1")
    set(settings CAPSTAN_SIM_LOADER=${loader} CAPSTAN_SIM_PROFILE=${profile} CAPSTAN_SIM_SEED=${seed})
    # These cases take most of the time and do not depend on the loader, so each profile has them once.
    set(filter -Cache.*:Exit.*:Hangs.*:Timestamps.*)
    if("${profile} ${loader}" MATCHES "current conda-forge|old system")
      set(filter *)
    endif()
    # Only this loader's validation layer lets in-order lists through, so the sanitizers need no other.
    if(loader STREQUAL conda-forge OR NOT CAPSTAN_SANITIZE)
      add_conformance_run(conformance.${profile}.${loader} DRIVERS level-zero ENVIRONMENT ${settings} FILTER ${filter})
    endif()
  endforeach()
endforeach()
# A driver that has none of Intel's limits.
add_conformance_run(conformance.gates DRIVERS level-zero
  ENVIRONMENT CAPSTAN_SIM_SHARED=concurrent CAPSTAN_QUIRKS=-host_held_callbacks FILTER ${quirk_filter}:Hangs.*)
add_conformance_run(conformance.shared_in_host DRIVERS level-zero ENVIRONMENT CAPSTAN_SIM_GPU=integrated
  FILTER Coherence.*:CopyEngines.*:Memory.*:SharedMoves.*)
# That checker is not thread-safe, so it gets cases that stay on one thread.
add_conformance_run(conformance.lifetime_checker DRIVERS level-zero
  ENVIRONMENT CAPSTAN_SIM_LOADER=conda-forge ZE_ENABLE_HANDLE_LIFETIME=1
  FILTER DriverUse.BackToBack*:DriverUse.AWarmLaunch*:Spirv.Specialization*)
add_conformance_run(conformance.no_offset DRIVERS level-zero ENVIRONMENT CAPSTAN_SIM_GLOBAL_OFFSET=0 FILTER Launches.*)

# Intel's driver, which runs nothing. The other GPUs get the cases that differ by GPU.
foreach(backend level_zero opencl)
  add_conformance_run(conformance.a770.${backend} DRIVERS intel-gpu ENVIRONMENT CAPSTAN_DEVICE=${backend}:*)
  foreach(gpu max integrated)
    add_conformance_run(conformance.${gpu}.${backend} DRIVERS intel-gpu
      ENVIRONMENT CAPSTAN_DEVICE=${backend}:* CAPSTAN_INTEL_GPU=${gpu}
      FILTER CopyEngines.*:Devices.*:Images.Kernels*:Launches.*:Memory.*:Queues.*:SharedMoves.*:Spirv*:Transfers.*)
  endforeach()
  add_conformance_run(conformance.two_devices.${backend} DRIVERS intel-gpu
    ENVIRONMENT CAPSTAN_DEVICE=${backend}:* CAPSTAN_INTEL_GPU_COUNT=2 FILTER ${two_device_filter})
endforeach()
