#!/bin/bash
# Builds the libraries and the CLI into bazel-release-bin, with no dependency but the C and C++
# runtimes. With --then-stop it leaves no Bazel server behind, as suits a temporary clone.
source "$(dirname "$0")/setup.sh"

need_build_tools
cd "$ROOT"
"${BAZEL[@]}" build --//:cpuinfo=false --symlink_prefix=bazel-release- --show_result=0 \
  --show_progress_rate_limit=30 //:libkernsmith.a //:libkernsmith.so //:kernsmith.stripped >&2
[[ ${1:-} != --then-stop ]] || "${BAZEL[@]}" shutdown
