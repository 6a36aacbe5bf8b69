# A project outside Capstan, with older policies than Capstan's own.
cmake_minimum_required(VERSION 3.16)
project(Consumer LANGUAGES CXX)

if(CAPSTAN_URL)
  include(FetchContent)
  FetchContent_Declare(capstan GIT_REPOSITORY "${CAPSTAN_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(capstan)
elseif(NOT TARGET Capstan::capstan)
  # An earlier version than any release, which later ones must serve.
  find_package(Capstan 0.0 REQUIRED)
endif()

# Two targets embed one file under one name, with different flags.
add_library(consumer_plugin SHARED plugin.cpp)
target_link_libraries(consumer_plugin PRIVATE Capstan::capstan)
capstan_add_kernels(consumer_plugin FILES facts.cl NAMESPACE app::gpu
  FLAGS -I include -DNUMBER=8 -DTEXT="" -cl-std=CL2.0)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Capstan::capstan consumer_plugin)
capstan_add_kernels(consumer FILES facts.cl NAMESPACE app::gpu
  FLAGS -Iinclude -DNUMBER=7 [[-DTEXT="a b;$(c) $<d> \"é\\"]])

if(TARGET Capstan::hip)
  add_executable(consumer_hip hip_host.cpp)
  target_link_libraries(consumer_hip PRIVATE Capstan::hip)
endif()
