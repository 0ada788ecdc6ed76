workspace(name = "kernsmith")

load("//third_party:dependencies.bzl", "kernsmith_dependencies", "kernsmith_development_dependencies")

# Bazel's own packages load these three, and would otherwise download them.
[local_repository(
    name = name,
    path = "third_party/stubs",
) for name in [
    "bazel_skylib",
    "rules_cc",
    "rules_python",
]]

kernsmith_dependencies()

kernsmith_development_dependencies()

register_toolchains(
    "//toolchain:host_gcc_toolchain",
    "//toolchain:all",
)
