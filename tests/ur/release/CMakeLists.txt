add_library(capstan_stand_in_loader SHARED stand_in_loader.cpp)
capstan_test_defaults(capstan_stand_in_loader)
target_compile_definitions(capstan_stand_in_loader
  PUBLIC UR_ADAPTER="$<TARGET_FILE:ur_adapter_capstan>" PRIVATE UR_LOADER="${CAPSTAN_UR_LOADER}")
target_compile_options(capstan_stand_in_loader PUBLIC ${ur_test_options})
target_link_libraries(capstan_stand_in_loader PUBLIC ${CMAKE_DL_LIBS})

add_executable(capstan_ur_release_tests release_test.cpp ../support/sanitizers.cpp)
capstan_test_defaults(capstan_ur_release_tests)
target_link_libraries(capstan_ur_release_tests PRIVATE capstan_stand_in_loader GTest::gtest_main)
add_dependencies(capstan_ur_release_tests ur_adapter_capstan)
add_test(NAME ur_release COMMAND capstan_ur_release_tests)
