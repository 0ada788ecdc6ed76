"""The rules behind test/generated."""

load("//toolchain:kernels.bzl", "needs_isa")
load("//toolchain:rules.bzl", "kernsmith_test")

def _harness(family, package):
    return ["//src/generated:%s_variants" % family, "//test/harness/%s:%s" % (package, family)]

def _harnesses(families):
    return [dep for family, package in families.items() for dep in _harness(family, package)]

def isa_test(name, families):
    """Tests every kernel of one ISA.

    Args:
      name: The ISA.
      families: The package of each family that has kernels for it.
    """
    kernsmith_test(
        name = name,
        size = "large",
        srcs = [name + ".cc"],
        main = "//test/harness:kernel_test",
        tags = ["no-tidy"],
        target_compatible_with = needs_isa(name),
        deps = ["//src/generated:" + name] + _harnesses(families),
    )

def stand_in_test(name, families, manual, sources):
    """Tests the kernels of one ISA, or of one family, on a CPU that lacks their ISA.

    Args:
      name: The test.
      families: The package of each family that it tests.
      manual: Whether other tests already cover it, as the ISAs' cover a family's.
      sources: The kernel libraries whose stand-ins it runs.
    """
    kernsmith_test(
        name = name,
        size = "large",
        srcs = [name + ".cc"],
        main = "//test/harness:kernel_test",
        tags = ["native-only", "no-tidy"] + (["manual"] if manual else []),
        target_compatible_with = ["@platforms//cpu:x86_64"],
        # First, so that a stand-in's kernels hide the real ones that a harness may link.
        deps = ["//src/generated:%s_stand_in" % source for source in sources] + _harnesses(families),
    )

def family_test(name, package):
    """Tests one family on every ISA. For work on that family: the ISAs' tests already cover it."""

    # A slower test of the same variants links this with a CheckKernel of its own.
    native.exports_files([name + ".cc"], visibility = ["//test:__subpackages__"])
    kernsmith_test(
        name = name,
        size = "large",
        srcs = [name + ".cc"],
        main = "//test/harness:kernel_test",
        tags = ["manual"],
        deps = _harness(name, package) + ["//src/generated:%s_all" % name],
    )
