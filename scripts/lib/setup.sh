# Sourced by the scripts. Each need_* installs what is missing, and is quick when nothing is.
# On Debian 12, packages go to the system; elsewhere the scripts say what to get. Everything else
# goes under $KERNSMITH_CACHE.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export KERNSMITH_CACHE=${KERNSMITH_CACHE:-$HOME/.cache/kernsmith}
BAZEL_VERSION=$(<"$ROOT/.bazelversion")

say() { echo "kernsmith: $*" >&2; }
die() { say "$@" && exit 1; }

is_debian_12() { grep -qsx VERSION_CODENAME=bookworm "${KERNSMITH_OS_RELEASE:-/etc/os-release}"; }

# need WHAT PROOF PACKAGE...: PROOF is a program, or a path under the prefix, that shows it is there.
need() {
  local what=$1 proof=$2
  shift 2
  if [[ $proof == */* ]]; then
    [[ ! -e ${KERNSMITH_PREFIX:-/usr}/$proof ]] || return 0
  else
    ! command -v "$proof" >/dev/null || return 0
  fi
  is_debian_12 || die "install $what, which has $proof. Debian's name for it is $*"
  need_debian "$@"
}

# For the cross-compilers and emulators of the tests, which are set up only on Debian.
need_debian() {
  local package missing=() sudo=()
  if ! is_debian_12; then
    say "assuming that this system has what Debian calls $*"
    return
  fi
  local installed
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    sudo=(sudo)
    sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; } ||
      die "some Debian packages are missing. As root, run: apt-get install ${missing[*]}"
  fi
  say "installing the Debian packages ${missing[*]}"
  [[ -n ${apt_is_updated:-} ]] || "${sudo[@]}" apt-get -qq update >&2
  apt_is_updated=1
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda FOLDER PACKAGE...
need_conda() {
  local prefix=$KERNSMITH_CACHE/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]] || return 0
  command -v micromamba >/dev/null ||
    die "cannot install $* from conda-forge: put micromamba (https://mamba.readthedocs.io) on PATH"
  say "installing $* from conda-forge into $prefix"
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2
  echo "$*" >"$prefix/.packages"
}

# need_python GROUP: puts on PATH an environment that has third_party/python/GROUP.txt.
need_python() {
  local venv=$KERNSMITH_CACHE/venv wanted
  wanted=$(cat "$ROOT"/third_party/python/*.txt | cksum)
  if [[ ! -x $venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || need_debian python3 python3-venv
    say "making a Python environment in $venv"
    python3 -m venv --clear "$venv"
  fi
  if [[ $(cat "$venv/.$1" 2>/dev/null) != "$wanted" ]]; then
    say "installing the Python packages in third_party/python/$1.txt"
    "$venv/bin/pip" install -q --disable-pip-version-check -r "$ROOT/third_party/python/$1.txt" >&2
    echo "$wanted" >"$venv/.$1"
  fi
  export PATH=$venv/bin:$PATH PYTHONPATH=$ROOT${PYTHONPATH:+:$PYTHONPATH}
}

# Sets the array BAZEL to a Bazel 7 from PATH, or else to the pinned one.
need_bazel() {
  if [[ $(cd "$ROOT" && bazel --version 2>/dev/null) == "bazel 7."[1-9]* ]]; then
    BAZEL=(bazel)
    return
  fi
  local prefix=$KERNSMITH_CACHE/bazel
  [[ -f $prefix/.packages ]] || command -v micromamba >/dev/null ||
    die "put Bazel $BAZEL_VERSION (https://bazel.build/install) on PATH," \
      "or micromamba (https://mamba.readthedocs.io) to install it with"
  need_conda bazel "bazel=$BAZEL_VERSION"
  # conda's wrapper splits arguments at spaces, and its helpers work only from its install base.
  local install_base=("$prefix"/share/bazel/install/*/)
  BAZEL=(env "JAVA_HOME=$prefix/lib/jvm" "$prefix/bin/bazel-real" "--install_base=${install_base[0]%/}")
}

# in_private_apt COMMAND: runs it in a scratch folder, with the array APT set to an apt-get that
# sees source and Arm packages. The system's own apt set-up is not changed.
in_private_apt() (
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  chmod 755 "$work"
  mkdir -p "$work"/{sources,lists/partial,cache}
  if [[ -f /etc/apt/sources.list.d/debian.sources ]]; then
    sed 's/^Types: deb$/& deb-src/' /etc/apt/sources.list.d/debian.sources >"$work/sources/a.sources"
  else
    sed -n 's/^deb \(.*\)/&\ndeb-src \1/p' /etc/apt/sources.list >"$work/sources/a.list"
  fi
  APT=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources"
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" -o APT::Sandbox::User="$(id -un)"
    -o APT::Architectures="$(dpkg --print-architecture),arm64,armhf")
  cd "$work"
  "${APT[@]}" update >&2
  "$@" >&2
)

fetch_benchmark() {
  "${APT[@]}" source --download-only benchmark
  mkdir -p benchmark "$KERNSMITH_CACHE/usr/src"
  tar -xf benchmark_*.orig.tar.* --strip-components=1 -C benchmark
  mv benchmark "$KERNSMITH_CACHE/usr/src/"
}

fetch_arm_libraries() {
  "${APT[@]}" download {libcpuinfo0,libexif-dev,libminizip-dev,zlib1g-dev}:{arm64,armhf}
  for deb in *_arm64.deb *_armhf.deb; do dpkg -x "$deb" "$KERNSMITH_CACHE"; done
}

# Sets LLVM_BIN. It takes $KERNSMITH_CLANG, or the newest clang on PATH that has lld beside it, and
# installs clang 22 if there is none. Before 15, lld cannot pack relocations.
need_clang() {
  local name path version
  for name in ${KERNSMITH_CLANG:+"$KERNSMITH_CLANG"} clang-{22..15} clang; do
    path=$(command -v "$name") || continue
    LLVM_BIN=$(dirname "$(realpath "$path")")
    version=$("$path" -dumpversion)
    if ((${version%%.*} >= 15)) && [[ -x $LLVM_BIN/ld.lld && -x $LLVM_BIN/llvm-ar ]]; then
      export KERNSMITH_CLANG=$path
      return
    fi
  done
  is_debian_12 || die "install clang 15 or later, with lld and LLVM's tools; or build with CMake," \
    "which takes GCC too: cmake -S . -B build && cmake --build build"
  need_tested_clang
}

# The tests look at what the compiler makes of each kernel, so they want this one.
need_tested_clang() {
  ! is_debian_12 || need_debian clang-22 lld-22 llvm-22
  need_clang
}

need_cmake() {
  need CMake cmake cmake
  need Ninja ninja ninja-build
}

need_libraries() {
  need FlatBuffers include/flatbuffers libflatbuffers-dev
  need "FlatBuffers' compiler" bin/flatc flatbuffers-compiler
  need nlohmann/json include/nlohmann nlohmann-json3-dev
  need Taywee/args include/args.hxx libargs-dev
  need stb include/stb libstb-dev
  need libexif include/libexif libexif-dev
  need minizip include/minizip libminizip-dev
  need zlib include/zlib.h zlib1g-dev
}

# static_libraries FOLDER: prints CMake's options for linking the CLI with those that it has.
static_libraries() {
  local pair
  for pair in libexif:exif minizip:minizip zlib:z; do
    [[ ! -f $1/lib${pair#*:}.a ]] || echo "-DKERNSMITH_${pair%:*}_LIBRARY=$1/lib${pair#*:}.a"
  done
}

need_build_tools() {
  need_clang
  need_libraries
  need cpuinfo include/cpuinfo.h libcpuinfo-dev
  need_bazel
}

need_test_libraries() {
  need "GoogleTest's source" src/googletest googletest
  need SIMDe include/simde libsimde-dev
  if [[ ! -d $KERNSMITH_CACHE/usr/src/benchmark ]]; then
    is_debian_12 || die "unpack Google Benchmark's source as $KERNSMITH_CACHE/usr/src/benchmark"
    say "fetching Debian's source of google-benchmark"
    in_private_apt fetch_benchmark
  fi
}

need_arm_libraries() {
  need_debian qemu-user "libstdc++-12-dev-$1-cross"
  if [[ ! -e $KERNSMITH_CACHE/usr/lib/arm-linux-gnueabihf/libminizip.a ]]; then
    say "fetching Debian's cpuinfo, libexif and minizip for Arm"
    in_private_apt fetch_arm_libraries
  fi
}

# need_config NAME: what `--config=NAME` adds.
need_config() {
  need_tested_clang
  case $1 in
    riscv64) need_debian qemu-user libstdc++-12-dev-riscv64-cross ;;
    aarch64) need_arm_libraries arm64 ;;
    armv7) need_arm_libraries armhf ;;
    wasm | wasm-relaxed)
      need_debian wasi-libc libc++-22-dev-wasm32 libc++abi-22-dev-wasm32 libclang-rt-22-dev-wasm32
      need Node.js node nodejs
      ;;
    windows)
      need_debian g++-mingw-w64-x86-64-posix wine wine64
      export WINEPREFIX=$KERNSMITH_CACHE/wine
      if [[ ! -f $WINEPREFIX/system.reg ]]; then
        say "making a wine prefix in $WINEPREFIX"
        mkdir -p "$WINEPREFIX"
        WINEDEBUG=-all wineboot --init >/dev/null 2>&1 && wineserver --wait
      fi
      ;;
    gcc) need GCC g++ g++ ;;
    asan | tsan | fuzz) need_debian libclang-rt-22-dev ;;
    tidy) need_debian clang-tidy-22 ;;
  esac
}

# What the Python package's extension is compiled against: this Python, or else the cache's.
need_binding_headers() {
  [[ -n ${KERNSMITH_PYTHON:-} ]] || need_python binding
  local python=${KERNSMITH_PYTHON:-$KERNSMITH_CACHE/venv/bin/python}
  [[ -f $("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] ||
    need_debian python3-dev
}

# Sets BUILDIFIER.
need_buildifier() {
  BUILDIFIER=$(command -v buildifier) && return
  need_conda buildifier buildifier=8.5.1
  BUILDIFIER=$KERNSMITH_CACHE/buildifier/bin/buildifier
}

# Tests on real models read a folder of data beside the checkout, if there is one.
if [[ -z ${KERNSMITH_TEST_DATA:-} && -d $ROOT/../shared/models ]]; then
  KERNSMITH_TEST_DATA=$(realpath "$ROOT/../shared")
  export KERNSMITH_TEST_DATA
fi
