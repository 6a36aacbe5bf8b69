# A build step of capstan_add_kernels(). Writes OUTPUT, a header that defines NAMESPACE::VARIABLE from NAME,
# FLAGS and the files SOURCE and SPIRV. SPIRV may be empty.
cmake_minimum_required(VERSION 3.25)

# A string literal in which every byte is escaped, so that no text can end it early.
function(to_literal out hex)
  string(REPEAT "." 48 line)
  string(REGEX REPLACE "${line}" "\\0\"\n    \"" hex "${hex}")
  string(REGEX REPLACE "[0-9a-f][0-9a-f]" "\\\\x\\0" escaped "${hex}")
  set(${out} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

string(HEX "${NAME}" name_hex)
string(HEX "${FLAGS}" flags_hex)
file(READ "${SOURCE}" source_hex HEX)
set(spirv_hex "")
if(SPIRV)
  file(READ "${SPIRV}" spirv_hex HEX)
endif()
foreach(part name flags source spirv)
  to_literal(${part} "${${part}_hex}")
endforeach()

file(WRITE "${OUTPUT}" "// Written by capstan_add_kernels(). Do not edit.
#pragma once

#include <capstan/program.hpp>

// Internal linkage keeps apart the kernels of targets that use the same names.
namespace ${NAMESPACE} {
namespace ${VARIABLE}_bytes {
static constexpr char source[] =
    ${source};
alignas(4) static constexpr unsigned char spirv[] =
    ${spirv};
}  // namespace ${VARIABLE}_bytes

static constexpr ::capstan::EmbeddedProgram ${VARIABLE}{
    ${name},
    {${VARIABLE}_bytes::source, sizeof(${VARIABLE}_bytes::source) - 1},
    {${VARIABLE}_bytes::spirv, sizeof(${VARIABLE}_bytes::spirv) - 1},
    ${flags}};
}  // namespace ${NAMESPACE}
")
