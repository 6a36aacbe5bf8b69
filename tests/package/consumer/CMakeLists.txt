# A project outside Capstan, with older policies than Capstan's own.
cmake_minimum_required(VERSION 3.16)
project(Consumer LANGUAGES CXX)

if(CAPSTAN_CHECKOUT)
  add_subdirectory("${CAPSTAN_CHECKOUT}" capstan)
elseif(NOT TARGET Capstan::capstan)
  find_package(Capstan 0.1 REQUIRED)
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
