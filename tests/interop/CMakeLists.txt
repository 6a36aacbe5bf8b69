set(conformance ${PROJECT_SOURCE_DIR}/tests/conformance)
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(capstan_interop_tests
  ${sources} ${conformance}/main.cpp interop_case.cpp opencl_driver.cpp query_table.cpp)
capstan_test_defaults(capstan_interop_tests)
capstan_add_kernels(capstan_interop_tests FILES ${conformance}/kernels/store.cl)
target_compile_definitions(capstan_interop_tests PRIVATE INTEROP_MANUAL="${PROJECT_SOURCE_DIR}/docs/interop.md")
target_link_libraries(capstan_interop_tests PRIVATE capstan_conformance_support OpenCL::OpenCL)

capstan_add_driver_test(NAME interop DRIVERS pocl pocl7 intel-cpu nvidia coarse COMMAND capstan_interop_tests)
capstan_add_driver_test(NAME interop.host_held DRIVERS coarse
  ENVIRONMENT CAPSTAN_QUIRKS=host_held_callbacks COMMAND capstan_interop_tests)
capstan_add_driver_test(NAME interop.row_copies DRIVERS pocl7 intel-cpu
  ENVIRONMENT CAPSTAN_QUIRKS=row_copies_only COMMAND capstan_interop_tests --gtest_filter=*NotImported)

if(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR AND CAPSTAN_LEVEL_ZERO_LOADER)
  target_sources(capstan_interop_tests PRIVATE level_zero_driver.cpp)
  target_compile_definitions(capstan_interop_tests PRIVATE WITH_LEVEL_ZERO)
  target_include_directories(capstan_interop_tests SYSTEM PRIVATE ${CAPSTAN_LEVEL_ZERO_INCLUDE_DIR})
  target_link_libraries(capstan_interop_tests PRIVATE ${CAPSTAN_LEVEL_ZERO_LOADER})

  foreach(profile current old)
    capstan_add_driver_test(NAME interop.${profile} DRIVERS level-zero
      ENVIRONMENT CAPSTAN_SIM_PROFILE=${profile} COMMAND capstan_interop_tests)
  endforeach()
  foreach(backend opencl level_zero)
    capstan_add_driver_test(NAME interop.from_${backend} DRIVERS level-zero+pocl
      ENVIRONMENT CAPSTAN_DEVICE=${backend}:* COMMAND capstan_interop_tests --gtest_filter=*Backend*)
  endforeach()
endif()

# With a cold cache, PoCL spends many seconds on CLBlast's kernels, of which the sanitizers see nothing.
if(TARGET clblast_gemm AND NOT CAPSTAN_SANITIZE)
  capstan_add_driver_test(NAME clblast DRIVERS pocl pocl7 nvidia COMMAND clblast_gemm)
endif()
