find_program(SPIRV_AS spirv-as)
if(NOT SPIRV_AS)
  message(STATUS "Leaving out the simulated driver's own tests, which need spirv-as")
  return()
endif()
set(spirv ${CMAKE_CURRENT_BINARY_DIR}/specialized.spv)
add_custom_command(OUTPUT ${spirv}
  COMMAND ${SPIRV_AS} --target-env spv1.0 ${CMAKE_CURRENT_SOURCE_DIR}/specialized.spvasm -o ${spirv}
  DEPENDS specialized.spvasm
  VERBATIM)

add_executable(capstan_sim_coarse_tests
  control_test.cpp fixture.cpp memory_test.cpp ordering_test.cpp process_test.cpp program_test.cpp ${spirv})
capstan_target_defaults(capstan_sim_coarse_tests)
target_compile_definitions(capstan_sim_coarse_tests PRIVATE
  CL_TARGET_OPENCL_VERSION=300 CAPSTAN_SPECIALIZED_SPIRV="${spirv}")
target_link_libraries(capstan_sim_coarse_tests PRIVATE capstan_sim_control GTest::gtest_main OpenCL::OpenCL)
add_dependencies(capstan_sim_coarse_tests capstan_sim_coarse)

add_test(NAME drivers.coarse COMMAND capstan_sim_coarse_tests)
set_tests_properties(drivers.coarse PROPERTIES LABELS coarse TIMEOUT 180 ENVIRONMENT OCL_ICD_VENDORS=${vendors})
