#!/bin/bash
# emulate.sh TARGET PROGRAM [ARGS]: runs a program that was built for another target.
# QEMU_CPU picks the Arm model, and KERNSMITH_VECTOR_BITS the width of RISC-V's vectors.
set -euo pipefail
target=$1
shift

# A test that is a script runs on the host, whatever the target.
if [[ $(head -c 2 "$1" | tr -d '\0') == '#!' ]]; then exec "$@"; fi

case $target in
  aarch64) exec qemu-aarch64 -cpu "${QEMU_CPU:-max}" -L /usr/aarch64-linux-gnu "$@" ;;
  armv7) exec qemu-arm -cpu "${QEMU_CPU:-max}" -L /usr/arm-linux-gnueabihf "$@" ;;
  riscv64)
    cpu=rv64,v=true,vext_spec=v1.0,vlen=${KERNSMITH_VECTOR_BITS:-128}
    exec qemu-riscv64 -cpu "$cpu" -L /usr/riscv64-linux-gnu "$@"
    ;;
  wasm32) exec node --no-warnings "$(dirname "$(realpath "$0")")/run_wasi.js" "$@" ;;
  # googletest would take the report's path for a relative one; Bazel writes the report instead.
  windows) WINEDEBUG=-all exec env -u XML_OUTPUT_FILE wine "$@" ;;
  *) echo "emulate.sh: unknown target $target" >&2 && exit 2 ;;
esac
