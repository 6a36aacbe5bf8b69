find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/driver_tests.cmake)

foreach(part drivers unit conformance examples package)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
