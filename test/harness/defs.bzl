"""The rules behind test/generated."""

load("//toolchain:kernels.bzl", "needs_isa")
load("//toolchain:rules.bzl", "kernsmith_test")

def _harness(family, package):
    return ["//src/generated:%s_variants" % family, "//test/harness/%s:%s" % (package, family)]

def isa_test(name, families, stand_in_isa = None):
    """Tests every kernel of one ISA.

    Args:
      name: The ISA.
      families: The package of each family that has kernels for it.
      stand_in_isa: If given, NAME_stand_in runs the same kernels on that ISA.
    """
    harnesses = [dep for family, package in families.items() for dep in _harness(family, package)]
    tests = {name: {}}
    if stand_in_isa:
        tests[name + "_stand_in"] = {"KERNSMITH_TEST_STAND_IN": stand_in_isa}
    for test, env in tests.items():
        kernsmith_test(
            name = test,
            size = "large",
            srcs = [name + ".cc"],
            env = env,
            main = "//test/harness:kernel_test",
            tags = ["no-tidy"] + (["stand-in"] if env else []),
            target_compatible_with = needs_isa(name),
            # First, so that a stand-in's kernels hide the real ones that a harness may link.
            deps = ["//src/generated:" + test] + harnesses,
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
