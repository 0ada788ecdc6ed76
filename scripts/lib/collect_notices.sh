#!/bin/bash
# collect_notices.sh DIR: copies there the licences of what the libraries and the CLI embed.
set -euo pipefail

mkdir -p "$1"
for package in libexif-dev libflatbuffers-dev libminizip-dev libstb-dev nlohmann-json3-dev zlib1g-dev; do
  install -m 644 "/usr/share/doc/$package/copyright" "$1/${package%-dev}.txt"
done
# Debian's notices only point to these.
install -m 644 -t "$1" /usr/share/common-licenses/{Apache-2.0,LGPL-2.1}
