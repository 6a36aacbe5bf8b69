# Finds the drivers' headers. From here on, CAPSTAN_WITH_OPENCL and CAPSTAN_WITH_LEVEL_ZERO say what is built.
find_path(CAPSTAN_OPENCL_INCLUDE_DIR CL/cl.h)
if(CAPSTAN_WITH_OPENCL AND NOT CAPSTAN_OPENCL_INCLUDE_DIR)
  message(FATAL_ERROR "Capstan: CL/cl.h was not found. Install OpenCL's headers, or set CAPSTAN_WITH_OPENCL=OFF")
endif()

if(CAPSTAN_WITH_LEVEL_ZERO)
  find_path(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h)
  if(NOT CAPSTAN_LEVEL_ZERO_INCLUDE_DIR)
    message(STATUS "Capstan: level_zero/ze_api.h was not found, so the Level Zero backend is left out")
    set(CAPSTAN_WITH_LEVEL_ZERO OFF)
  endif()
endif()
if(NOT CAPSTAN_WITH_LEVEL_ZERO)
  # Hides what an earlier run may have found.
  set(CAPSTAN_LEVEL_ZERO_INCLUDE_DIR "")
endif()
