file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(capstan_stress ${sources} ../interop/opencl_driver.cpp)
capstan_test_defaults(capstan_stress)
target_link_libraries(capstan_stress PRIVATE capstan_conformance_support OpenCL::OpenCL)
set(kernels ${PROJECT_SOURCE_DIR}/tests/conformance/kernels)
capstan_add_kernels(capstan_stress FILES ${kernels}/library.cl ${kernels}/specialized.cl ${kernels}/store.cl)
capstan_add_kernels(capstan_stress FILES ${kernels}/variable.cl FLAGS -cl-std=CL2.0)

set(simulated coarse)
if(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR AND CAPSTAN_LEVEL_ZERO_LOADER)
  target_sources(capstan_stress PRIVATE ../interop/level_zero_driver.cpp)
  target_compile_definitions(capstan_stress PRIVATE WITH_LEVEL_ZERO)
  target_include_directories(capstan_stress SYSTEM PRIVATE ${CAPSTAN_LEVEL_ZERO_INCLUDE_DIR})
  target_link_libraries(capstan_stress PRIVATE ${CAPSTAN_LEVEL_ZERO_LOADER})
  list(APPEND simulated level-zero)
endif()

# The cases are slow under a sanitizer, so each of those takes one driver.
set(drivers ${simulated} pocl)
if(CAPSTAN_SANITIZE MATCHES thread)
  list(GET simulated -1 drivers)
  set(left_out :Faults.AnyOne*)  # For time. The sweep of device loss stays.
elseif(CAPSTAN_SANITIZE)
  set(drivers coarse)
endif()
# The blocks that glibc caches for each thread would count as live.
capstan_add_driver_test(NAME stress DRIVERS ${drivers} TIMEOUT 900
  ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0 COMMAND capstan_stress --gtest_filter=-*/Large*${left_out})
if(NOT CAPSTAN_SANITIZE)
  capstan_add_driver_test(NAME stress.slow_transfers DRIVERS ${simulated}
    ENVIRONMENT CAPSTAN_QUIRKS=slow_fills,slow_pageable_copies COMMAND capstan_stress --gtest_filter=*/Large*)
  capstan_add_driver_test(NAME stress.quirks DRIVERS ${simulated}
    ENVIRONMENT CAPSTAN_QUIRKS=early_copy_reads,host_held_callbacks,leaky_fills,row_copies_only,shared_pointer_lists,slow_copy_waits
    COMMAND capstan_stress --gtest_filter=Faults.*:DeviceLoss.*:RandomPrograms.*-*/Large*)
  # NVIDIA's quirks, under which launches are gated rather than held.
  set(faulty early_copy_reads,leaky_fills,shared_pointer_lists,stuck_pointer_arguments)
  capstan_add_driver_test(NAME stress.nvidia_faults DRIVERS coarse
    ENVIRONMENT CAPSTAN_QUIRKS=${faulty},slow_copy_waits,slow_fills,slow_markers,slow_pageable_copies
                CAPSTAN_SIM_COPY_READS=early CAPSTAN_SIM_POINTER_ARGUMENTS=stuck CAPSTAN_SIM_POINTER_LISTS=shared
                CAPSTAN_SIM_KERNEL_RELEASE=unsafe GLIBC_TUNABLES=glibc.malloc.tcache_count=0
    COMMAND capstan_stress --gtest_filter=RandomPrograms.*:Commands.*:*/RoundTrips)
  capstan_add_driver_test(NAME stress.strict DRIVERS coarse ENVIRONMENT CAPSTAN_SIM_SVM=strict
    COMMAND capstan_stress --gtest_filter=Faults.*:DeviceLoss.*:RandomPrograms.*-*/Large*)
  capstan_add_driver_test(NAME stress.uncached DRIVERS ${simulated}
    ENVIRONMENT CAPSTAN_CACHE_DIR=off COMMAND capstan_stress --gtest_filter=Faults.AnyOne*/Programs)
endif()

add_subdirectory(reload)
