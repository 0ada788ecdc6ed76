// How much processor time a container allows.
#pragma once

#include <cstddef>
#include <string>

namespace kernsmith {

// The tightest quota of this process's cgroup and those above it, in cores, rounded up; or SIZE_MAX
// if there is none. Tests give a folder that stands for the root of the file system.
size_t CpuQuota(const std::string& root = {});

}  // namespace kernsmith
