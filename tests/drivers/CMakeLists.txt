add_library(capstan_sim_control INTERFACE)
target_include_directories(capstan_sim_control INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(capstan_sim_control INTERFACE ${CMAKE_DL_LIBS})

# A driver looks for the device program in its own folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drivers)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drivers)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# The suites spend much of their time in these drivers, and the first level of optimisation gives most of the gain.
function(simulator_defaults target)
  capstan_target_defaults(${target})
  capstan_one_unit(${target})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# Kernels for the tests of both drivers.
function(add_shared_kernels target)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common/tests)
  capstan_add_kernels(${target} FILES ${folder}/counter.cl ${folder}/lanes.cl ${folder}/tally.cl FLAGS -cl-std=CL2.0)
endfunction()

add_subdirectory(common)
add_subdirectory(coarse)

if(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR)
  find_library(CAPSTAN_LEVEL_ZERO_LOADER ze_loader)
  add_subdirectory(level_zero)
endif()
