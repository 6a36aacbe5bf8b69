add_library(capstan_sim_control INTERFACE)
target_include_directories(capstan_sim_control INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(capstan_sim_control INTERFACE ${CMAKE_DL_LIBS})

# A driver looks for the device program in its own folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drivers)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drivers)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

add_subdirectory(common)
add_subdirectory(coarse)

find_path(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h)
if(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR)
  add_subdirectory(level_zero)
endif()
