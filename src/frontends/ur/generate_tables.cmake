# capstan_generate_ur_tables(INCLUDE_DIR OUTPUT_DIR)
# DPC++ installs no header for the loader's tables. This writes what stands for it:
#   ur_tables.inc     CAPSTAN_UR_TABLE(name, slots), with a CAPSTAN_UR_SLOT(function) for each, in order
#   ur_functions.inc  CAPSTAN_UR_FUNCTION(enumerator) for each ur_function_t
# It copies the two headers too, since the rest of their folder would displace the system's.
function(capstan_generate_ur_tables include_dir output_dir)
  foreach(header ur_api.h ur_api_funcs.def)
    configure_file(${include_dir}/${header} ${output_dir}/${header} COPYONLY)
  endforeach()

  # A function is in the table that its name starts with, or in that table's twin if it is experimental.
  set(areas BindlessImages CommandBuffer MemoryExport PhysicalMem VirtualMem UsmP2P Adapter Context Device Enqueue
    Event Kernel Mem Platform Program Queue Sampler USM)
  list(JOIN areas "|" areas)
  file(STRINGS ${include_dir}/ur_api_funcs.def lines REGEX "^_UR_API\\(")
  list(FILTER lines EXCLUDE REGEX "urLoader")
  set(tables)
  foreach(line IN LISTS lines)
    if(NOT line MATCHES "\\((ur(${areas})[A-Za-z0-9]*)\\)")
      message(FATAL_ERROR "Capstan knows no table for ${line} of ${include_dir}. The adapter is for DPC++ 2025.3: "
        "set CAPSTAN_UR_INCLUDE_DIR to its headers, or CAPSTAN_BUILD_UR=OFF")
    endif()
    set(function ${CMAKE_MATCH_1})
    set(table ${CMAKE_MATCH_2})
    if(function MATCHES "Exp$")
      string(APPEND table Exp)
    endif()
    list(APPEND tables ${table})
    string(APPEND slots_of_${table} "\n  CAPSTAN_UR_SLOT(${function})")
  endforeach()
  list(REMOVE_DUPLICATES tables)
  set(text)
  foreach(table IN LISTS tables)
    string(APPEND text "CAPSTAN_UR_TABLE(${table},${slots_of_${table}})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output_dir}/ur_tables.inc CONTENT "${text}")

  file(STRINGS ${include_dir}/ur_api.h lines REGEX "^ *UR_FUNCTION_[A-Z0-9_]+ = [0-9]+,")
  list(TRANSFORM lines REPLACE "^ *([A-Z0-9_]+) .*" "CAPSTAN_UR_FUNCTION(\\1)")
  list(JOIN lines "\n" text)
  file(CONFIGURE OUTPUT ${output_dir}/ur_functions.inc CONTENT "${text}\n")
endfunction()
