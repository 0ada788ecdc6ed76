#!/bin/bash
# fingerprint.sh FILE...: prints a checksum of each input of the generator.
#
# The generator records these and Bazel compares them, which needs no Python. A spec's comments,
# line endings, byte order mark and the zeros of UTF-16 do not count.
set -euo pipefail
export LC_ALL=C

others=()
{
  for file; do
    if [[ $file == specs/* ]]; then
      tr -d '\0\273\277\357\376\377' <"$file" | sed -E 's/(^|\s)#.*//; s/\s+$//' | awk NF |
        sha256sum | sed "s|-$|$file|"
    else
      others+=("$file")
    fi
  done
  sha256sum "${others[@]}"
} | sort -k 2
