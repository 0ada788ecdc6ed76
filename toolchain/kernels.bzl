"""Building kernels: which ISAs a build has, and each one's flags."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@kernsmith_compilers//:found.bzl", "LACKING_ISAS")
load("//src/generated:isas.bzl", "ISA_CLOSURES", "ISA_COPTS")
load(":flags.bzl", "KERNEL_COPTS")
load(":rules.bzl", "kernsmith_library")
load(":settings.bzl", "SettingInfo")

_EXPERIMENTAL = Label("//toolchain:with_experimental_kernels")

def _isa_switch_impl(ctx):
    isa = ctx.attr.isa
    without = ctx.attr._without[SettingInfo].value
    unknown = [name for name in without if name not in ISA_COPTS or name == "scalar"]
    if unknown:
        fail("--//:without_isas cannot leave out %s" % ", ".join(unknown))
    built = ctx.attr.in_architecture and not [name for name in without if name in ISA_CLOSURES[isa]]
    compiler = find_cpp_toolchain(ctx).compiler
    if built and isa in LACKING_ISAS.get(compiler, []):
        print("Leaving out the %s kernels: this %s cannot build them." % (isa, compiler))  # buildifier: disable=print
        built = False
    return [config_common.FeatureFlagInfo(value = "on" if built else "off")]

_isa_switch = rule(
    implementation = _isa_switch_impl,
    attrs = {
        "in_architecture": attr.bool(),
        "isa": attr.string(),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_without": attr.label(default = "//:without_isas"),
    },
    toolchains = use_cpp_toolchain(),
)

def _by_architecture(values, default):
    choices = {"@platforms//cpu:" + arch: value for arch, value in values.items()}
    return select(choices | {"//conditions:default": default})

def _when(condition, items, otherwise = []):
    return select({condition: items, "//conditions:default": otherwise})

def needs_isa(isa):
    """A target_compatible_with for what only makes sense in builds that have the ISA."""
    return _when(Label("//src/generated:builds_" + isa), [], [Label("//toolchain:incompatible")])

def isa_definitions(name, hdrs):
    """Declares each ISA's conditions, and a library that defines KERNSMITH_BUILDS_*.

    Args:
      name: The library.
      hdrs: Its headers.
    """
    defines = _when(_EXPERIMENTAL, ["KERNSMITH_BUILDS_EXPERIMENTAL"])
    for isa, copts in ISA_COPTS.items():
        _isa_switch(
            name = isa + "_switch",
            in_architecture = isa == "scalar" or _by_architecture({arch: True for arch in copts}, False),
            isa = isa,
        )
        built = {isa + "_switch": "on"}
        native.config_setting(name = "builds_" + isa, flag_values = built)
        native.config_setting(
            name = "builds_experimental_" + isa,
            flag_values = built | {Label("//:experimental_kernels"): "true"},
        )
        defines += _when(":builds_" + isa, ["KERNSMITH_BUILDS_" + isa.upper()])
    kernsmith_library(name = name, hdrs = hdrs, defines = defines)

def kernel_library(name, src, isa, shipped, contract, simd, stand_in_isa = None, stand_in_header = None):
    """One generated source, or an empty library in a build without its ISA.

    Args:
      name: The library. With a stand-in, NAME_stand_in is declared too.
      src: The source.
      isa: Its ISA.
      shipped: Whether it holds shipped or experimental kernels.
      contract: The family's header.
      simd: The topics of //src/simd that it includes.
      stand_in_isa: An ISA that can imitate `isa` in tests.
      stand_in_header: The header under test/harness/stand_in that does so.
    """
    srcs = _when((":builds_" if shipped else ":builds_experimental_") + isa, [src])
    deps = [contract] + ["//src/simd:" + topic for topic in simd]
    kernsmith_library(
        name = name,
        srcs = srcs,
        copts = KERNEL_COPTS + _by_architecture(ISA_COPTS[isa], []),
        implementation_deps = deps,
        tags = [] if shipped else ["no-tidy"],
    )
    if stand_in_isa:
        kernsmith_library(
            name = name + "_stand_in",
            testonly = True,
            srcs = srcs,
            copts = KERNEL_COPTS + _by_architecture(ISA_COPTS[stand_in_isa], []) + [
                "-O1",
                "-DKERNSMITH_STAND_IN",
                "-include",
                "test/harness/stand_in/" + stand_in_header,
            ],
            implementation_deps = deps + ["//test/harness/stand_in"],
            tags = ["manual", "no-tidy"],
            # If the real kernels got in too, the link fails, whatever the CPU.
            alwayslink = True,
        )
