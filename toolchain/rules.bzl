"""C++ rules with the flags that kernsmith needs under any toolchain."""

load(":flags.bzl", "BUILT_FOR_SIZE", "COPTS", "OPERATOR_COPTS", "SIZE_COPTS")

# Tests spend more time being compiled than being run.
_TEST_COPTS = ["-O1"]

# Another workspace builds in Bazel's default mode, which does not optimize.
_OPTIMIZED = select({
    Label("//toolchain:debug"): [],
    "//conditions:default": OPERATOR_COPTS,
})

NEEDS_THREADS = select({
    "@platforms//os:wasi": [Label("//toolchain:incompatible")],
    "//conditions:default": [],
})

def _unity_source_impl(ctx):
    lines = ['#include "%s"  // NOLINT\n' % path for path in ctx.attr.paths]
    ctx.actions.write(ctx.outputs.out, "".join(lines))

_unity_source = rule(
    implementation = _unity_source_impl,
    attrs = {"out": attr.output(), "paths": attr.string_list()},
)

def _sources(name, srcs):
    """The arguments of a cc_library that compiles `srcs`, under --//:unity as one file."""
    joined = [src for src in srcs if src.endswith(".cc")] if type(srcs) == "list" else []
    if len(joined) < 2:
        return {"srcs": srcs}
    unity = name + "_unity.cc"
    _unity_source(name = name + "_unity", out = unity, paths = [native.package_name() + "/" + src for src in joined], tags = ["manual"])
    when = Label("//toolchain:with_unity")
    return {
        "srcs": [src for src in srcs if src not in joined] + select({when: [unity], "//conditions:default": joined}),
        "textual_hdrs": select({when: joined, "//conditions:default": []}),
    }

def _optimization(srcs):
    package = native.package_name()
    if package.startswith("test"):
        return _TEST_COPTS
    if package == "src/generated":
        return ["-O2"]
    first = "%s/%s" % (package, srcs[0] if type(srcs) == "list" and srcs else "")
    return SIZE_COPTS if first.startswith(tuple(BUILT_FOR_SIZE)) else _OPTIMIZED

def kernsmith_library(name, srcs = [], copts = [], textual_hdrs = [], testonly = None, **kwargs):
    sources = _sources(name, srcs)
    native.cc_library(
        name = name,
        srcs = sources["srcs"],
        textual_hdrs = textual_hdrs + sources.get("textual_hdrs", []),
        copts = COPTS + _optimization(srcs) + copts,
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
