# Builds a copy of consumer/ under SCRATCH, against a package installed there, and leaves only the binaries.
#   LINKAGE=shared installs the build in CAPSTAN_BUILD.
#   LINKAGE=static first builds the consumer with CAPSTAN_SOURCE as a subdirectory, and installs that.
cmake_minimum_required(VERSION 3.25)

function(cmake)
  execute_process(COMMAND "${CMAKE_COMMAND}" ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(build folder)
  cmake(-S "${SCRATCH}/source" -B "${folder}" -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}"
        "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic" ${ARGN})
  cmake(--build "${folder}" --parallel ${JOBS})
endfunction()

# As an editor on Windows might save it.
function(add_bom_and_crlf path)
  file(READ "${path}" text)
  string(ASCII 239 187 191 bom)
  string(REPLACE "\n" "\r\n" text "${text}")
  file(WRITE "${path}" "${bom}${text}")
endfunction()

file(REMOVE_RECURSE "${SCRATCH}/source" "${SCRATCH}/prefix" "${SCRATCH}/build")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/consumer/" DESTINATION "${SCRATCH}/source")
add_bom_and_crlf("${SCRATCH}/source/facts.cl")
add_bom_and_crlf("${SCRATCH}/source/include/twice.h")

set(options "")
if(LINKAGE STREQUAL "static")
  set(CAPSTAN_BUILD "${SCRATCH}/subdirectory")
  build("${CAPSTAN_BUILD}" "-DCAPSTAN_CHECKOUT=${CAPSTAN_SOURCE}" -DBUILD_SHARED_LIBS=OFF)
  # This one also stands for a machine with no SPIR-V tools.
  set(options -DCAPSTAN_EMBED_SPIRV=OFF)
endif()

# The package must not depend on where it was installed.
cmake(--install "${CAPSTAN_BUILD}" --prefix "${SCRATCH}/elsewhere")
file(RENAME "${SCRATCH}/elsewhere" "${SCRATCH}/prefix")
build("${SCRATCH}/build" "-DCMAKE_PREFIX_PATH=${SCRATCH}/prefix" ${options})

# The consumer expects this edit, so it fails unless an included file is a dependency.
set(header "${SCRATCH}/source/include/guarded.h")
file(READ "${header}" text)
string(REPLACE 1111 2222 text "${text}")
file(WRITE "${header}" "${text}")
cmake(--build "${SCRATCH}/build" --parallel ${JOBS})

file(REMOVE_RECURSE "${SCRATCH}/source")
