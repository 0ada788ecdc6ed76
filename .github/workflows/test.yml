name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --init # Something must reap Bazel's server, or `bazel shutdown` waits for it.
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
      # With CI=true, tests fail if the trained models are absent, and the repository has none.
      - run: env -u CI scripts/test --all

  cmake:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-22.04, cc: clang-14, cxx: clang++-14}
          - {os: ubuntu-24.04, cc: gcc, cxx: g++}
          - {os: ubuntu-24.04-arm, cc: gcc, cxx: g++}
          - {os: macos-latest, cc: clang, cxx: clang++}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      CC: ${{ matrix.cc }}
      CXX: ${{ matrix.cxx }}
    steps:
      - uses: actions/checkout@v4
      # These machines lack the dependencies, so this also tests fetching them.
      - run: cmake -S . -B build
      - run: cmake --build build -j 4
      - run: cmake --install build --prefix installed
      - run: installed/bin/kernsmith info
      - run: installed/bin/kernsmith bench mobilenet_v2
