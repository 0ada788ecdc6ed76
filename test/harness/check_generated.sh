#!/bin/bash
# check_generated.sh FINGERPRINT RECORD INPUT...: fails if an input has changed since it was recorded.
set -euo pipefail
fingerprint=$1 record=$2
shift 2

changed=$("$fingerprint" "$@" | sort - "$record" | uniq -u | cut -d ' ' -f 3 | sort -u)
for file in $changed; do
  echo "$file has changed since the kernels were generated; run scripts/generate" >&2
done
[[ -z $changed ]]
