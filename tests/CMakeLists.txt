find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)

foreach(part drivers unit conformance package)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
