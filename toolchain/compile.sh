#!/bin/bash
# Runs $KERNSMITH_COMPILER, with one of precompiled/*.h ready parsed: for most sources, the system's
# headers take longer than all the rest. The first source with a set of flags precompiles for it.
set -eu

# Only the flags that change what a system header means.
flags=() header= source= previous=
for word in "$@"; do
  case $previous:$word in
    -c:*) source=$word ;;
    -isystem:external/*googletest/include) flags+=(-isystem "$word") header=tests ;;
    *:-include) exec "$KERNSMITH_COMPILER" "$@" ;; # That header must come first.
    *:-frandom-seed=*) ;;
    *:-[fmO]* | *:-std=* | *:--target=* | *:-Wno-deprecated) flags+=("$word") ;;
    *:-DNDEBUG | *:-D_* | *:-DGTEST_*) flags+=("$word") ;;
  esac
  previous=$word
done
case $source in
  external/* | python/*) exec "$KERNSMITH_COMPILER" "$@" ;;
  src/generated/*/*.cc) header=kernels ;;
  *.cc) header=${header:-library} ;;
  *) exec "$KERNSMITH_COMPILER" "$@" ;;
esac

originals=${0%/*}/precompiled
read -r key _ < <(cksum <<<"$KERNSMITH_COMPILER ${flags[*]}")
folder=bazel-out/precompiled/$key
ready=$folder/$header.h.gch
for input in "$originals"/*.h /var/lib/dpkg/status; do
  [[ ! $ready -nt $input ]] || continue
  mkdir -p "$folder"
  [[ $KERNSMITH_COMPILER != *clang* ]] || flags+=(-fpch-instantiate-templates)
  "$KERNSMITH_COMPILER" "${flags[@]}" -w -xc++-header "$originals/$header.h" -o "$ready.$$"
  mv "$ready.$$" "$ready"
  break
done

[[ $KERNSMITH_COMPILER != *clang* ]] || exec "$KERNSMITH_COMPILER" -include-pch "$ready" "$@"
exec "$KERNSMITH_COMPILER" -iquote "$folder" -iquote "$originals" -include "$header.h" "$@"
