"""Finds this machine's compilers, and the ISAs that each cannot build."""

load("//src/generated:isas.bzl", "ISA_COPTS")

def _find(ctx, variable, default):
    name = ctx.getenv(variable) or default
    return ctx.path(name) if "/" in name else ctx.which(name)

def _lacking_isas(ctx, compiler):
    if not compiler:
        return []
    arch = {"amd64": "x86_64", "arm": "armv7", "arm64": "aarch64"}.get(ctx.os.arch, ctx.os.arch)
    return [
        isa
        for isa, copts in ISA_COPTS.items()
        if arch in copts and
           ctx.execute([compiler, "-Werror", "-E", "-xc", "/dev/null"] + copts[arch]).return_code
    ]

def _compilers_impl(ctx):
    clang = _find(ctx, "KERNSMITH_CLANG", "clang-22")
    gcc = _find(ctx, "CC", "gcc")
    values = {
        "GCC": str(gcc or "/usr/bin/gcc"),
        "LACKING_ISAS": {"clang": _lacking_isas(ctx, clang), "gcc": _lacking_isas(ctx, gcc)},
        "LLVM_BIN": str(clang.realpath.dirname) if clang else "/clang-22-is-not-installed",
    }
    ctx.file("BUILD.bazel")
    ctx.file("found.bzl", "".join(["%s = %r\n" % item for item in values.items()]))

compilers = repository_rule(implementation = _compilers_impl, local = True)
