# SYCL programs for the tests and benchmarks. CMake has one C++ compiler in a build, so DPC++ is a custom command.
# CAPSTAN_WITH_SYCL says whether they can be built. DPC++'s runtime cannot load a sanitized adapter.
set(CAPSTAN_WITH_SYCL OFF)
if(TARGET ur_adapter_capstan AND NOT CAPSTAN_SANITIZE)
  cmake_path(GET CAPSTAN_UR_INCLUDE_DIR PARENT_PATH dpcpp_prefix)
  find_program(CAPSTAN_SYCL_COMPILER icpx HINTS "${dpcpp_prefix}/bin" NO_DEFAULT_PATH)
  find_file(CAPSTAN_STOCK_UR_ADAPTER libur_adapter_opencl.so.0 HINTS "${dpcpp_prefix}/lib" NO_DEFAULT_PATH)
  if(CAPSTAN_SYCL_COMPILER AND CAPSTAN_STOCK_UR_ADAPTER)
    set(CAPSTAN_WITH_SYCL ON)
  endif()
endif()

# capstan_add_sycl_program(TARGET OUTPUT path SOURCES file... [OPTIONS compiler_or_linker_option...])
# The sources are one translation unit, since each unit pays twice for SYCL's headers.
function(capstan_add_sycl_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT" "SOURCES;OPTIONS")
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp")
  list(TRANSFORM arg_SOURCES REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
  string(JOIN "" includes ${arg_SOURCES})
  file(GENERATE OUTPUT "${unit}" CONTENT "${includes}")

  cmake_path(GET CAPSTAN_STOCK_UR_ADAPTER PARENT_PATH libraries)
  set(warnings -Wall -Wextra -Wshadow -Wconversion)
  if(CAPSTAN_WARNINGS_AS_ERRORS)
    list(APPEND warnings -Werror)
  endif()
  add_custom_command(OUTPUT "${arg_OUTPUT}" DEPENDS "${unit}" DEPFILE "${unit}.d" VERBATIM
    COMMENT "Building SYCL program ${target}"
    COMMAND "${CAPSTAN_SYCL_COMPILER}" -fsycl -std=c++20 ${warnings} "${unit}" ${arg_OPTIONS} -o "${arg_OUTPUT}"
            -MD -MF "${unit}.d" -Xlinker -rpath -Xlinker "${libraries}")
  add_custom_target(${target} ALL DEPENDS "${arg_OUTPUT}")
endfunction()
