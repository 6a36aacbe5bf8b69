find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/driver_tests.cmake)

add_subdirectory(drivers)
add_subdirectory(unit)
add_subdirectory(conformance)
add_subdirectory(interop)
add_subdirectory(examples)
add_subdirectory(package)
add_subdirectory(sycl)
add_subdirectory(tools)

# Each side of a benchmark checks its own results. Nothing here looks at the times.
if(TARGET capstan_benchmarks)
  capstan_add_driver_test(NAME benchmarks COMMAND capstan_benchmarks --quick --slow)
endif()
