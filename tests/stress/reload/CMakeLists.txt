# One plugin, with Capstan as a library beside it and with Capstan's code inside it.
add_library(capstan_reload_code OBJECT plugin.cpp)
capstan_test_defaults(capstan_reload_code)
set_target_properties(capstan_reload_code PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(capstan_reload_code PRIVATE ${PROJECT_SOURCE_DIR}/include)

foreach(place beside inside)
  add_library(capstan_reload_${place} MODULE $<TARGET_OBJECTS:capstan_reload_code>)
  capstan_target_defaults(capstan_reload_${place})
  # A library that binds to one of the plugin's template instances would keep it loaded.
  target_link_options(capstan_reload_${place} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin.map)
endforeach()
target_link_libraries(capstan_reload_beside PRIVATE Capstan::capstan)
target_link_libraries(capstan_reload_inside PRIVATE capstan_objects)

add_executable(capstan_reload host.cpp)
capstan_test_defaults(capstan_reload)
target_link_libraries(capstan_reload PRIVATE capstan_sim_control Threads::Threads)

# A plugin must be unloaded, unless Capstan's threads run its code.
set(beside_fate unloaded)
set(inside_fate kept)
if(NOT BUILD_SHARED_LIBS)
  set(beside_fate kept)
endif()
foreach(place beside inside)
  capstan_add_driver_test(NAME reload.${place} DRIVERS pocl coarse level-zero
    COMMAND capstan_reload $<TARGET_FILE:capstan_reload_${place}> ${${place}_fate})
endforeach()
