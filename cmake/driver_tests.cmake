# capstan_add_driver_test(NAME suite [DRIVERS driver...] [ENVIRONMENT name=value...] [TIMEOUT seconds]
#                         [FIXTURE required_fixture] [NEEDS_INTEL_CPU] COMMAND program argument...)
# Adds the test `suite.driver` for each driver (default: all), labelled with the driver and skipped where it
# is not available. The program may be the name of an executable target.
# Joined drivers, such as level-zero+pocl, give a test both labels. A test is disabled if it needs a backend
# that is not built. NEEDS_INTEL_CPU is for kernels that the simulated drivers cannot run on Debian's PoCL.
function(capstan_add_driver_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "NEEDS_INTEL_CPU" "NAME;TIMEOUT;FIXTURE" "DRIVERS;ENVIRONMENT;COMMAND")
  if(NOT arg_NAME OR NOT arg_COMMAND OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "capstan_add_driver_test needs NAME and COMMAND, and got: ${ARGV}")
  endif()
  if(NOT arg_DRIVERS)
    set(arg_DRIVERS pocl pocl7 intel-cpu nvidia coarse level-zero)
  endif()
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  if(arg_NEEDS_INTEL_CPU)
    list(APPEND arg_ENVIRONMENT CAPSTAN_SIM_NEEDS_INTEL_CPU=1)
  endif()
  list(POP_FRONT arg_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()

  foreach(driver IN LISTS arg_DRIVERS)
    set(test ${arg_NAME}.${driver})
    string(REPLACE "+" ";" labels ${driver})
    add_test(NAME ${test} COMMAND "${PROJECT_SOURCE_DIR}/scripts/with" ${driver} "${program}" ${arg_COMMAND})
    set_tests_properties(${test} PROPERTIES
      LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT ${arg_TIMEOUT} FIXTURES_REQUIRED "${arg_FIXTURE}")
    set_property(TEST ${test} PROPERTY ENVIRONMENT
      "CAPSTAN_BUILD_DIR=${PROJECT_BINARY_DIR}"
      "CAPSTAN_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache/${test}"
      "CAPSTAN_DEVICE=*:*"
      ${arg_ENVIRONMENT})
    if((driver MATCHES "^level-zero|intel-gpu" AND NOT CAPSTAN_WITH_LEVEL_ZERO) OR
       (NOT driver STREQUAL "level-zero" AND NOT CAPSTAN_WITH_OPENCL))
      set_tests_properties(${test} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endfunction()

# capstan_give_pocl_two_devices(NAME)
# For a suite's tests on both versions of PoCL.
function(capstan_give_pocl_two_devices name)
  set(drivers pocl pocl7)
  set(kinds pthread cpu)
  foreach(driver kind IN ZIP_LISTS drivers kinds)
    if(TEST ${name}.${driver})
      set_property(TEST ${name}.${driver} APPEND PROPERTY ENVIRONMENT
        "POCL_DEVICES=${kind} ${kind}")
    endif()
  endforeach()
endfunction()

# Whether the system's PoCL is 6.0, as on Debian 13. A few tests cannot pass there, and docs/drivers.md says why.
if(EXISTS /etc/OpenCL/vendors/pocl.icd)
  file(STRINGS /etc/OpenCL/vendors/pocl.icd CAPSTAN_HAS_POCL_6 REGEX [[libpocl\.so\.2\.13]])
endif()

# The environment in which the coarse simulator treats programs and their arguments as NVIDIA's driver does.
set(CAPSTAN_LIKE_NVIDIA
  CAPSTAN_SIM_SPIRV=0 CAPSTAN_SIM_FOREIGN_POINTERS=refused CAPSTAN_SIM_POINTER_ARGUMENTS=stuck
  CAPSTAN_SIM_POINTER_LISTS=shared CAPSTAN_SIM_KERNEL_RELEASE=unsafe CAPSTAN_SIM_LOCAL_ARGUMENTS=padded
  CAPSTAN_QUIRKS=padded_local_arguments,svm_arguments_only,stuck_pointer_arguments,shared_pointer_lists)
