add_library(capstan_sim_control INTERFACE)
target_include_directories(capstan_sim_control INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(capstan_sim_control INTERFACE ${CMAKE_DL_LIBS})
