#!/usr/bin/env bash
# Usage: printing_test.sh PROGRAM
# Runs the program that printing.hip makes, and checks what its kernels print.
set -euo pipefail

output=$("$1" 2>&1) || { echo "$output" && exit 1; }
echo "$output"
grep -qxF -- '-3|    7|0xff|-1099511627776|8|1.25|5.000000e-01|x|a%  |100%' <<<"$output"
grep -qxF 'no arguments' <<<"$output"
[[ $(grep -c 'printing.hip:.*stay_below.*\[7,0,0\].*threadIdx.x % 100 < limit' <<<"$output") == 1 ]]
