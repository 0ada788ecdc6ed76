"""One static library out of many."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

def _static_archive_impl(ctx):
    objects = [
        file
        for linker_input in ctx.attr.library[CcInfo].linking_context.linker_inputs.to_list()
        for library in linker_input.libraries
        for file in library.pic_objects or library.objects
    ]
    toolchain = find_cpp_toolchain(ctx)
    ctx.actions.run(
        executable = toolchain.ar_executable,
        # "q" keeps members that have the same name, as each ISA's files do.
        arguments = [ctx.actions.args().add("qcsD", ctx.outputs.out).add_all(objects)],
        inputs = depset(objects, transitive = [toolchain.all_files]),
        outputs = [ctx.outputs.out],
        mnemonic = "StaticArchive",
    )

static_archive = rule(
    doc = "An archive of a library's objects and those of everything that it depends on.",
    implementation = _static_archive_impl,
    attrs = {
        "library": attr.label(providers = [CcInfo]),
        "out": attr.output(),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    toolchains = use_cpp_toolchain(),
)
