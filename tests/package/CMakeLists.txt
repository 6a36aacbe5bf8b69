# An outside project cannot link a sanitized library.
if(CAPSTAN_SANITIZE)
  return()
endif()

# Built here too, so that the warnings and scripts/lint cover it.
add_subdirectory(consumer)
capstan_target_defaults(consumer)
capstan_target_defaults(consumer_plugin)

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)

foreach(linkage shared static)
  set(suite package_${linkage})
  set(scratch "${CMAKE_CURRENT_BINARY_DIR}/${linkage} ünïcode")
  add_test(NAME ${suite}_builds
    COMMAND ${CMAKE_COMMAND} -DLINKAGE=${linkage} "-DSCRATCH=${scratch}" -DJOBS=${cores}
            "-DCAPSTAN_SOURCE=${PROJECT_SOURCE_DIR}" "-DCAPSTAN_BUILD=${PROJECT_BINARY_DIR}"
            "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/build_consumer.cmake)
  set_tests_properties(${suite}_builds PROPERTIES FIXTURES_SETUP ${suite} PROCESSORS ${cores} TIMEOUT 900)
  # The static one embeds no SPIR-V.
  set(drivers pocl pocl7 intel-cpu nvidia coarse)
  if(linkage STREQUAL shared)
    list(APPEND drivers level-zero)
  endif()
  capstan_add_driver_test(NAME ${suite} DRIVERS ${drivers} FIXTURE ${suite} COMMAND "${scratch}/build/consumer")
endforeach()
