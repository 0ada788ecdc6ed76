"""C++ rules with the flags that kernsmith needs under any toolchain."""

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

# Tests spend more time being compiled than being run.
_TEST_COPTS = ["-O1"]

# Another workspace builds in Bazel's default mode, which does not optimize.
_OPTIMIZED = select({
    Label("//toolchain:debug"): [],
    "//conditions:default": ["-O2"],
})

# For code that runs at load, or once a layer. It keeps the shared library under 2 MB.
FOR_SIZE = ["-Oz"]

NEEDS_THREADS = select({
    "@platforms//os:wasi": [Label("//toolchain:incompatible")],
    "//conditions:default": [],
})

def kernsmith_library(name, copts = [], testonly = None, **kwargs):
    in_test = native.package_name().startswith("test")
    native.cc_library(
        name = name,
        copts = COPTS + (_TEST_COPTS if in_test else _OPTIMIZED) + copts,
        linkstatic = True,
        testonly = testonly,
        **kwargs
    )

def kernsmith_binary(name, copts = [], **kwargs):
    native.cc_binary(name = name, copts = COPTS + copts, **kwargs)

def kernsmith_test(name, deps = [], copts = [], main = "@kernsmith_googletest//:main", **kwargs):
    """A googletest with the common harness."""
    native.cc_test(
        name = name,
        copts = COPTS + _TEST_COPTS + copts,
        deps = deps + [main, "//test/harness"],
        **kwargs
    )
