find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/driver_tests.cmake)

add_subdirectory(drivers)
add_subdirectory(unit)
add_subdirectory(conformance)
add_subdirectory(examples)
add_subdirectory(package)
