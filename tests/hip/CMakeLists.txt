if(NOT CAPSTAN_BUILD_HIP)
  return()
elseif(NOT CAPSTAN_WITH_HIP)
  add_test(NAME hip COMMAND sh -c "echo 'there is no clang++-15 or llvm-spirv-15; run scripts/setup' >&2; exit 77")
  set_tests_properties(hip PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# add_hip_tests(TOPIC) makes one program of the files TOPIC_*.hip.
function(add_hip_tests topic)
  file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${topic}_*.hip)
  if(NOT sources)
    return()
  endif()
  capstan_add_hip_program(capstan_hip_${topic}_test SOURCES main.hip ${sources})
  capstan_add_driver_test(NAME hip_${topic} DRIVERS pocl7 intel-cpu coarse level-zero
    COMMAND capstan_hip_${topic}_test)
  # Two devices, and one compilation of a kernel for all sizes of group.
  set_property(TEST hip_${topic}.pocl7 APPEND PROPERTY ENVIRONMENT
    "POCL_DEVICES=cpu cpu" POCL_WORK_GROUP_SPECIALIZATION=0)
endfunction()

add_hip_tests(device)
add_hip_tests(runtime)
