#!/bin/bash
# Installs the native peers, and prints the folder of their libraries.
source "$(dirname "$0")/setup.sh"

need_conda peers onednn openblas
echo "$KERNSMITH_CACHE/peers/lib"
