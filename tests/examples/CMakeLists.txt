if(NOT CAPSTAN_BUILD_EXAMPLES)
  return()
endif()

add_library(heat_png_samples STATIC png_samples.cpp)
capstan_target_defaults(heat_png_samples)
target_link_libraries(heat_png_samples PUBLIC heat_host)

foreach(test heat_host_test heat_test)
  add_executable(${test} ${test}.cpp)
  capstan_target_defaults(${test})
  target_link_libraries(${test} PRIVATE heat_png_samples GTest::gmock GTest::gtest_main)
endforeach()
target_compile_definitions(heat_test PRIVATE HEAT_PROGRAM="$<TARGET_FILE:heat>")
add_dependencies(heat_test heat)

add_test(NAME heat_host COMMAND heat_host_test)
set_tests_properties(heat_host PROPERTIES TIMEOUT 60)
capstan_add_driver_test(NAME heat COMMAND heat_test)
capstan_add_driver_test(NAME first_steps COMMAND first_steps)
capstan_add_driver_test(NAME list_devices COMMAND list_devices)

add_test(NAME list_devices_without_a_driver COMMAND list_devices)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/no_drivers)
set_tests_properties(list_devices_without_a_driver PROPERTIES
  ENVIRONMENT "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no_drivers;OCL_ICD_FILENAMES=;ZE_ENABLE_ALT_DRIVERS=none"
  PASS_REGULAR_EXPRESSION "no usable device.*pocl-opencl-icd"
  TIMEOUT 60)
