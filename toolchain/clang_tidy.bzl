"""Runs clang-tidy on a target's own sources, with its real flags and Bazel's caching."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@kernsmith_compilers//:found.bzl", "LLVM_BIN")

def _compile_flags(ctx, context):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)

    # Findings in system headers are dropped, so the public headers must not count as such.
    system = [path for path in context.system_includes.to_list() if path != "include"]
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = ctx.rule.attr.copts,
        include_directories = depset(["include"], transitive = [context.includes]),
        quote_include_directories = context.quote_includes,
        system_include_directories = depset(system),
        preprocessor_defines = depset(ctx.rule.attr.local_defines, transitive = [context.defines]),
    )
    return cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = ACTION_NAMES.cpp_compile,
        variables = variables,
    )

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target or "no-tidy" in ctx.rule.attr.tags or not hasattr(ctx.rule.files, "srcs"):
        return []
    hidden = getattr(ctx.rule.attr, "implementation_deps", [])
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in [target] + hidden],
    )
    stamps = []
    for source in ctx.rule.files.srcs:
        if source.extension not in ("c", "cc"):
            continue
        stamp = ctx.actions.declare_file("_tidy/%s/%s" % (ctx.label.name, source.short_path))
        ctx.actions.run_shell(
            command = 'out=$1; shift; "$@" >"$out" 2>&1 || { cat "$out"; exit 1; }',
            arguments = [stamp.path, LLVM_BIN + "/clang-tidy", "--quiet", source.path, "--"] +
                        _compile_flags(ctx, context),
            inputs = depset([source, ctx.file._config], transitive = [context.headers]),
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(clang_tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
