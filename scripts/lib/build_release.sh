#!/bin/bash
# Builds the libraries and the CLI into bazel-release-bin, with no dependency but the C and C++
# runtimes. With --for-wheel it also builds the extension for $KERNSMITH_PYTHON, and leaves no Bazel
# server behind, as suits a temporary clone.
source "$(dirname "$0")/setup.sh"

need_build_tools
cd "$ROOT"
targets=(//:libkernsmith.a //:libkernsmith.so //:kernsmith.stripped
  //src/tflite/delegate:libkernsmith_litert.so)
if [[ ${1:-} == --for-wheel ]]; then
  need_binding_headers
  targets+=(//python:_engine.so)
fi
"${BAZEL[@]}" build --//:cpuinfo=false --symlink_prefix=bazel-release- --show_result=0 \
  --show_progress_rate_limit=30 "${targets[@]}" >&2
[[ ${1:-} != --for-wheel ]] || "${BAZEL[@]}" shutdown
