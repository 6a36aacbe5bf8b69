# capstan_target_defaults(TARGET [NO_SANITIZE])
# Gives one of the project's own targets its language level, warnings and sanitizers.
function(capstan_target_defaults target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_SANITIZE" "" "")
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
  if(CAPSTAN_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(CAPSTAN_SANITIZE AND NOT arg_NO_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${CAPSTAN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${CAPSTAN_SANITIZE})
  endif()
endfunction()

# capstan_one_unit(TARGET)
# Compiles the target's sources as one translation unit, since most of the time goes to the headers they share.
function(capstan_one_unit target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# capstan_test_defaults(TARGET [NO_SANITIZE])
# The defaults for code that nothing times: one unit, unoptimised, which builds in a fraction of the time.
function(capstan_test_defaults target)
  capstan_target_defaults(${ARGV})
  capstan_one_unit(${target})
  target_compile_options(${target} PRIVATE -O0)
endfunction()
