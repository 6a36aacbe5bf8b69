# libur_adapter_capstan.so, through which DPC++ programs run on Capstan.
set(cache_home $ENV{XDG_CACHE_HOME})
if(NOT cache_home)
  set(cache_home $ENV{HOME}/.cache)
endif()
find_path(CAPSTAN_UR_INCLUDE_DIR ur_api_funcs.def
  HINTS $ENV{CMPLR_ROOT}/include $ENV{CONDA_PREFIX}/include ${cache_home}/capstan/envs/intel-cpu/include
  DOC "The folder of DPC++ with ur_api.h and ur_api_funcs.def")
if(NOT CAPSTAN_UR_INCLUDE_DIR OR NOT CAPSTAN_OPENCL_INCLUDE_DIR)
  message(STATUS "Capstan: DPC++'s or OpenCL's headers were not found, so the Unified Runtime adapter is left out")
  return()
endif()

include(generate_tables.cmake)
capstan_generate_ur_tables(${CAPSTAN_UR_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/generated)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT CAPSTAN_LEVEL_ZERO_INCLUDE_DIR)
  list(FILTER sources EXCLUDE REGEX level_zero)
endif()
add_library(ur_adapter_capstan SHARED ${sources})
capstan_target_defaults(ur_adapter_capstan)
set_target_properties(ur_adapter_capstan PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH "$ORIGIN")
target_include_directories(ur_adapter_capstan SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}/generated ${CAPSTAN_OPENCL_INCLUDE_DIR})
if(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR)
  target_include_directories(ur_adapter_capstan SYSTEM PRIVATE ${CAPSTAN_LEVEL_ZERO_INCLUDE_DIR})
  target_compile_definitions(ur_adapter_capstan PRIVATE CAPSTAN_WITH_LEVEL_ZERO)
endif()
target_compile_options(ur_adapter_capstan PRIVATE -fno-plt)
target_link_libraries(ur_adapter_capstan PRIVATE Capstan::capstan ${CMAKE_DL_LIBS})
# The loader closes its adapters, and Capstan's threads may still run this one's callbacks.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(ur_adapter_capstan PRIVATE LINKER:-z,nodelete LINKER:--version-script=${exports})
set_property(TARGET ur_adapter_capstan APPEND PROPERTY LINK_DEPENDS ${exports})
install(TARGETS ur_adapter_capstan)
