"""The rule behind bench/generated."""

load("//toolchain:rules.bzl", "kernsmith_binary")

def family_benchmark(name, family, package):
    """A benchmark of every variant of a family, and a test that runs it once."""
    kernsmith_binary(
        name = name,
        srcs = [family + ".cc"],
        tags = ["no-tidy"],
        deps = [
            "//bench/harness",
            "//bench/harness/%s:%s" % (package, name),
            "//src/generated:%s_all" % family,
        ],
    )
    native.sh_test(
        name = name + "_test",
        size = "large",
        srcs = ["//bench/harness:run_once.sh"],
        args = ["$(rootpath :%s)" % name],
        data = [name],
        tags = ["native-only"],
    )
