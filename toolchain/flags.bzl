"""What both builds compile with. CMake reads this file too, so it has only lists of strings."""

COPTS = [
    "-std=c++20",
    # Results must not depend on whether the compiler fuses a multiply and an add.
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fvisibility=hidden",
    "-fvisibility-inlines-hidden",
    "-Wall",
    "-Wextra",
    "-Wno-missing-field-initializers",
    "-Wno-psabi",
]

# GCC 12 warns about its own AVX-512 headers.
GCC_COPTS = [
    "-Wno-uninitialized",
    "-Wno-maybe-uninitialized",
]

# Optimized in every compilation mode: unoptimized, a register tile is of no use. Nothing unwinds
# through a kernel, so it needs no tables for that.
KERNEL_COPTS = [
    "-O2",
    "-fno-exceptions",
    "-fno-asynchronous-unwind-tables",
]

# For the rest of what runs during inference. Its hot loops are in kernels, which unroll themselves.
OPERATOR_COPTS = [
    "-O2",
    "-fno-unroll-loops",
    "-falign-functions=1",
]

SIZE_COPTS = [
    "-Oz",
    "-fno-asynchronous-unwind-tables",
]

# For code that uses header-only libraries. A program that links the static library beside another
# version of one must not have the two mixed, so ours get namespaces of our own.
HEADER_LIBRARY_COPTS = [
    "-Dflatbuffers=kernsmith_tables",
    "-Dflexbuffers=kernsmith_flex",
    "-Dnlohmann=kernsmith_json",
    "-Dreflection=kernsmith_reflection",
    # No text is parsed, and the C locale would need the compiled library.
    "-DFLATBUFFERS_LOCALE_INDEPENDENT=0",
]

# Photos must resize to the same bytes everywhere. Its own overflows are not ours to report.
STB_COPTS = [
    "-O1",
    "-ffp-contract=off",
    "-fno-sanitize=undefined",
]

# Sources whose paths start with one of these check, plan and pack. They are built for size, as
# elsewhere are the functions marked cold.
BUILT_FOR_SIZE = [
    "src/api/c/",
    "src/api/load",
    "src/networks/",
    "src/runtime/builder",
    "src/runtime/check_node",
    "src/runtime/constants",
    "src/runtime/evaluate",
    "src/runtime/graph",
    "src/runtime/operator",
    "src/runtime/ops/",
    "src/runtime/program",
    "src/runtime/rewrites/",
    "src/runtime/segments",
    "src/runtime/tuning",
    "src/runtime/typical_shapes",
    "src/tflite/",
]
