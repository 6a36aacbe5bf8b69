# Intel's compilers, as independent judges.
set(dpcpp ${CMAKE_CURRENT_SOURCE_DIR}/intel/dpcpp.sh)
set(client ${CMAKE_CURRENT_BINARY_DIR}/sycl_client)
capstan_add_driver_test(NAME dpcpp_builds DRIVERS level-zero COMMAND ${dpcpp} build ${client})
set_tests_properties(dpcpp_builds.level-zero PROPERTIES FIXTURES_SETUP dpcpp)
set(adapters v1 v2)
set(uses_v2 0 1)
foreach(adapter use_v2 IN ZIP_LISTS adapters uses_v2)
  capstan_add_driver_test(NAME dpcpp_${adapter} DRIVERS level-zero FIXTURE dpcpp
    ENVIRONMENT SYCL_UR_USE_LEVEL_ZERO_V2=${use_v2} CAPSTAN_SIM_LOADER=conda-forge CAPSTAN_SIM_PROFILE=current
    COMMAND ${dpcpp} run ${client} ${adapter})
endforeach()

set(kernel_folders src examples benchmarks tests/conformance)
list(TRANSFORM kernel_folders PREPEND ${PROJECT_BINARY_DIR}/)
foreach(gpu dg2 pvc)
  capstan_add_driver_test(NAME ocloc_${gpu} DRIVERS level-zero
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/intel/ocloc.sh ${gpu} ${kernel_folders})
endforeach()

if(NOT CAPSTAN_LEVEL_ZERO_LOADER)
  message(STATUS "Leaving out the simulated Level Zero driver's own tests, which need the loader")
  return()
endif()

set(target capstan_sim_level_zero_tests)
add_executable(${target}
  control_test.cpp events_test.cpp fixture.cpp introspection_test.cpp kernels_test.cpp lists_test.cpp
  loader_test.cpp memory_test.cpp modules_test.cpp process_test.cpp)
capstan_test_defaults(${target})
capstan_add_kernels(${target} FILES probes.cl unlinked.cl)
add_shared_kernels(${target})
target_include_directories(${target} SYSTEM PRIVATE
  ${CAPSTAN_LEVEL_ZERO_INCLUDE_DIR} $<TARGET_PROPERTY:capstan,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(${target} PRIVATE capstan_sim_control GTest::gmock ${CAPSTAN_LEVEL_ZERO_LOADER})
add_dependencies(${target} capstan_sim_level_zero)

foreach(loader conda-forge system)
  capstan_add_driver_test(NAME loader_${loader} DRIVERS level-zero
    ENVIRONMENT CAPSTAN_SIM_LOADER=${loader} COMMAND ${target} --gtest_filter=Loader.*)
  # The validation layer would stop some of the misuse before the driver could show that it catches it.
  foreach(profile current old)
    capstan_add_driver_test(NAME drivers_${profile}_${loader} DRIVERS level-zero TIMEOUT 180
      ENVIRONMENT CAPSTAN_SIM_PROFILE=${profile} CAPSTAN_SIM_LOADER=${loader} ZE_ENABLE_VALIDATION_LAYER=0
      COMMAND ${target})
  endforeach()
endforeach()
