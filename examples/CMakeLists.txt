find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)

add_executable(list_devices list_devices.cpp)

add_executable(first_steps first_steps/main.cpp)
capstan_add_kernels(first_steps FILES first_steps/squares.cl)

# The parts of heat that need no device.
add_library(heat_host STATIC
  heat/encode_png.cpp heat/grid.cpp heat/output_file.cpp heat/read_png.cpp heat/reference.cpp)
capstan_target_defaults(heat_host)
target_include_directories(heat_host PUBLIC heat)
target_link_libraries(heat_host PUBLIC PNG::PNG fmt::fmt)

add_executable(heat heat/main.cpp heat/solve.cpp)
capstan_add_kernels(heat FILES heat/heat.cl)
target_link_libraries(heat PRIVATE heat_host CLI11::CLI11)

foreach(example list_devices first_steps heat)
  capstan_target_defaults(${example})
  target_link_libraries(${example} PRIVATE Capstan::capstan)
endforeach()
