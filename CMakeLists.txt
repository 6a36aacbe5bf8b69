cmake_minimum_required(VERSION 3.25)
project(Capstan VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A portable runtime layer over OpenCL and Level Zero")

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build a shared library" ON)
endif()
option(CAPSTAN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CAPSTAN_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CAPSTAN_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(CAPSTAN_BUILD_TOOLS "Build the capstan command" ${PROJECT_IS_TOP_LEVEL})
option(CAPSTAN_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(CAPSTAN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/target_defaults.cmake)
include(cmake/capstan_add_kernels.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

add_subdirectory(src)
include(cmake/install.cmake)
include(cmake/sycl_programs.cmake)

if(CAPSTAN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CAPSTAN_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(CAPSTAN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
# Last, since it installs the conformance suite and the benchmarks if they are built.
if(CAPSTAN_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
