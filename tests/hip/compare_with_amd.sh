#!/usr/bin/env bash
# Usage: compare_with_amd.sh COMPILER INCLUDE_FOLDER LIBRARY
# Checks our hip_runtime_api.h, as C, against AMD's: the values of its constants, the layout of its structures
# and the types of its functions. Also checks that the library exports those functions and only HIP's names.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

compile=("$1" -x c)
ours=(-I "$2" -std=c99 -Wall -Wextra -Wpedantic -Werror)
theirs=(-isystem "$environments/amd-hip/usr/include" -D__HIP_PLATFORM_AMD__ -w)
[[ -d ${theirs[1]} ]] || fail 77 "AMD's HIP headers are not in ${theirs[1]}; run scripts/setup --drivers"

# What releases after 5.2 have added or changed.
later='hipMemoryTypeManaged|hipStreamLegacy|hipHostAlloc[A-Z][A-Za-z]*|hipMemcpyHtoD(Async)?'
structures=(hipDeviceProp_t hipPointerAttribute_t hipFuncAttributes hipMemcpy3DParms hipMemPoolProps hipMemAccessDesc)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
include='#include <hip/hip_runtime_api.h>'
"${compile[@]}" "${ours[@]}" -E -P -dD - <<<"$include" >"$work/header"
grep -v '^#' "$work/header" | tr '\n' ' ' | grep -oP '(hipError_t|const char\*) (__)?hip\w+\([^;]*\);' |
  grep -v unavailable >"$work/functions"
grep -oP '\b(hip|HIP_FUNC_)\w+(?= = )|^#define \K(hip|HIP_LAUNCH_)\w+' "$work/header" | grep -vxE "$later" >"$work/constants"

{
  printf '%s\n#include <stdio.h>\nint main(void) {\n' "$include"
  { cat "$work/constants" && printf 'sizeof(%s)\n' "${structures[@]}"; } |
    sed 's/.*/printf("& %lld\\n", (long long)(&));/'
  printf 'return 0;\n}\n'
} >"$work/values.c"
"${compile[@]}" "${ours[@]}" "$work/values.c" -o "$work/ours"
# C refuses a second declaration with another type.
{ echo 'typedef enum hipLimit_t hipLimit_t;' && grep -vwE "$later" "$work/functions"; } >>"$work/values.c"
"${compile[@]}" "${theirs[@]}" "$work/values.c" -o "$work/theirs"
"$work/ours" >"$work/our_values"
"$work/theirs" | diff "$work/our_values" -

nm -D --defined-only --just-symbols "$3" | grep -vE '^__hip(Unr|R)egister' | sort |
  diff <(grep -oP '\w+(?=\()' "$work/functions" | sort) -
echo "$(wc -l <"$work/our_values") values and $(wc -l <"$work/functions") functions agree"
