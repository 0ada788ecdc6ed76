"""C++ toolchains made of installed compilers, headers and libraries."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "artifact_name_pattern", "env_entry", "env_set", "feature", "flag_group", "flag_set", "tool_path")
load("@kernsmith_compilers//:found.bzl", "GCC", "LLVM_BIN")

_LLVM_TOOLS = {
    "ar": "llvm-ar",
    "cpp": "clang-cpp",
    "gcov": "llvm-cov",
    "ld": "ld.lld",
    "nm": "llvm-nm",
    "objdump": "llvm-objdump",
    "strip": "llvm-strip",
}

# A precompiled header knows its sources by these paths.
_PRECOMPILED_FOLDERS = [
    "/proc/self/cwd/external/kernsmith_googletest",  # buildifier: disable=external-path
    "/proc/self/cwd/toolchain/precompiled",
]

_COMPILING = [ACTION_NAMES.c_compile, ACTION_NAMES.cpp_compile]
_LINKING = [
    ACTION_NAMES.cpp_link_dynamic_library,
    ACTION_NAMES.cpp_link_executable,
    ACTION_NAMES.cpp_link_nodeps_dynamic_library,
]

def _feature(name, compile = [], cxx = [], link = [], enabled = False):
    uses = [
        (_COMPILING, compile),
        ([ACTION_NAMES.cpp_compile], cxx),
        (_LINKING, link),
    ]
    return feature(name = name, enabled = enabled, flag_sets = [
        flag_set(actions = actions, flag_groups = [flag_group(flags = flags)])
        for actions, flags in uses
        if flags
    ])

def _sanitizer(name, flags):
    return _feature(name, compile = flags, link = flags)

def _config_impl(ctx):
    attr = ctx.attr
    tools = {role: "%s/%s" % (LLVM_BIN, name) for role, name in _LLVM_TOOLS.items()}
    tools["gcc"] = "compile.sh"
    compiler = env_entry("KERNSMITH_COMPILER", GCC if attr.compiler == "gcc" else LLVM_BIN + "/clang")
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = ctx.label.name,
        target_system_name = ctx.label.name,
        target_cpu = "unknown",
        target_libc = "unknown",
        compiler = attr.compiler,
        tool_paths = [tool_path(name = role, path = path) for role, path in tools.items()],
        cxx_builtin_include_directories = ["/usr", LLVM_BIN.rpartition("/")[0]] + _PRECOMPILED_FOLDERS,
        artifact_name_patterns = [
            artifact_name_pattern(category_name = "executable", prefix = "", extension = ".exe"),
        ] if attr.windows else [],
        features = [
            feature(name = "compiler", enabled = True, env_sets = [env_set(_COMPILING + _LINKING, [compiler])]),
            _feature(
                "default_compile_flags",
                compile = attr.flags + ["-ffunction-sections", "-fdata-sections"],
                cxx = attr.cxx_flags,
                enabled = True,
            ),
            _feature("default_link_flags", link = attr.flags + attr.link_flags + ["-Wl,--gc-sections"], enabled = True),
            _feature("opt", compile = ["-O2", "-DNDEBUG"]),
            _feature("dbg", compile = ["-g"]),
            _sanitizer("asan", ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]),
            _sanitizer("tsan", ["-fsanitize=thread"]),
        ],
    )

_config = rule(
    implementation = _config_impl,
    attrs = {
        "compiler": attr.string(default = "clang"),
        "cxx_flags": attr.string_list(),
        "flags": attr.string_list(doc = "For compiling and for linking."),
        "link_flags": attr.string_list(),
        "windows": attr.bool(),
    },
    provides = [CcToolchainConfigInfo],
)

def installed_toolchain(name, constraints, **kwargs):
    """Declares NAME_toolchain, for the platforms that have these constraints."""
    _config(name = name + "_config", **kwargs)
    native.cc_toolchain(
        name = name + "_cc",
        toolchain_config = name + "_config",
        **{use + "_files": ":compile" for use in ["all", "compiler", "dwp", "linker", "objcopy", "strip"]}
    )
    native.toolchain(
        name = name + "_toolchain",
        target_compatible_with = constraints,
        toolchain = name + "_cc",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )

def clang_target(name, triple, os, cpu, flags = [], link_flags = [], **kwargs):
    """Declares the platform NAME and a clang toolchain for it."""
    constraints = ["@platforms//os:" + os, "@platforms//cpu:" + cpu]
    native.platform(name = name, constraint_values = constraints)
    installed_toolchain(
        name = name,
        constraints = constraints,
        flags = ["--target=" + triple] + flags,
        link_flags = ["--driver-mode=g++", "-fuse-ld=lld"] + link_flags,
        windows = os == "windows",
        **kwargs
    )
