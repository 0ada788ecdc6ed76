#!/bin/bash
# The contrast report names what it ran, and refuses what it cannot run.
set -eu
contrast=$1

expect() {
  local pattern=$1 output
  shift
  output=$("$contrast" "$@" 2>&1) || true
  grep -Eq "$pattern" <<<"$output" || {
    echo "contrast $*: no match for '$pattern' in: $output"
    exit 1
  }
}

expect '^8x3x16 .* f32_matmul_.* s8s32_matmul_' f32 s8s32 8x3x16
expect '_scalar_unpacked f32_matmul_mk4_.*_scalar_' f32_matmul_1x4x1_scalar_unpacked f32_mk4@scalar 8x8x8
expect 'neither a kernel nor a type' f32 f64
expect 'not a shape' f32 f16 8x8
expect 'multiples of 8' f16 f16_mk8 4x4x4
