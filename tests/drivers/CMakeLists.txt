add_library(capstan_sim_control INTERFACE)
target_include_directories(capstan_sim_control INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(capstan_sim_control INTERFACE ${CMAKE_DL_LIBS})

# A driver looks for the device program in its own folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drivers)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drivers)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Kernels for the tests of both drivers.
function(add_shared_kernels target)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common/tests)
  capstan_add_kernels(${target} FILES ${folder}/counter.cl ${folder}/lanes.cl ${folder}/tally.cl FLAGS -cl-std=CL2.0)
endfunction()

add_subdirectory(common)
add_subdirectory(coarse)

find_path(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h)
if(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR)
  add_subdirectory(level_zero)
endif()
