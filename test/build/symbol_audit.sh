#!/bin/bash
# symbol_audit.sh NM TABLE ARCHIVE...
#
# The linker keeps one copy of each inline function, and might keep the one built for AVX-512; a
# static initializer would run on any CPU. So a kernel object may export registered kernels only.
set -euo pipefail
nm=$1 table=$2
shift 2

"$nm" --defined-only --demangle --print-file-name "$@" | awk -v table="$table" '
  BEGIN { while ((getline < table) > 0) registered["kernsmith::kernels::" $1] = registered["kernsmith_assembly_" $1] = 1 }
  /_GLOBAL__sub_I|__cxx_global_var_init/ { print "static initializer: " $0; bad = 1; next }
  $3 ~ /^[A-Zuvw]$/ {
    name = $4
    sub(/\(.*/, "", name)
    if ($3 == "T" && name in registered) { kernels++ } else { print "not a kernel: " $0; bad = 1 }
  }
  END { print kernels + 0 " kernels"; exit bad || !kernels }'
