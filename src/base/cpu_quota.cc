#include "src/base/cpu_quota.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "src/base/text.h"

namespace kernsmith {
namespace {

// These files report no size. Empty if there is no such file.
std::string ReadPseudoFile(const std::string& path) {
  std::string text(8192, '\0');
  std::FILE* file = std::fopen(path.c_str(), "r");
  text.resize(file == nullptr ? 0 : std::fread(text.data(), 1, text.size(), file));
  if (file != nullptr) std::fclose(file);
  return text;
}

// From "QUOTA PERIOD". No quota is "max" in version 2 of cgroups, and -1 in version 1.
size_t CoresOf(const std::string& text) {
  char* rest = nullptr;
  const long long quota = std::strtoll(text.c_str(), &rest, 10);
  const long long period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return SIZE_MAX;
  return static_cast<size_t>(std::min<long long>((quota - 1) / period + 1, INT32_MAX));
}

// A container sees its own group at the mount point, whatever path the host knows it by.
size_t TightestOnPath(const std::string& mount, std::string_view path) {
  size_t cores = SIZE_MAX;
  for (;; path = path.substr(0, path.rfind('/'))) {
    const std::string folder = Concat(mount, path, "/");
    cores = std::min({cores, CoresOf(ReadPseudoFile(folder + "cpu.max")),
                      CoresOf(ReadPseudoFile(folder + "cpu.cfs_quota_us") + " " +
                              ReadPseudoFile(folder + "cpu.cfs_period_us"))});
    if (path.find('/') == std::string_view::npos) return cores;
  }
}

}  // namespace

size_t CpuQuota(const std::string& root) {
  const std::string groups = ReadPseudoFile(root + "/proc/self/cgroup");
  size_t cores = SIZE_MAX;
  // Each line is NUMBER:CONTROLLERS:PATH. Version 2 lists no controllers.
  for (std::string_view rest = groups; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const size_t first = line.find(':'), second = line.find(':', first + 1);
    if (second == std::string_view::npos) continue;
    const std::string_view controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() && Concat(",", controllers, ",").find(",cpu,") == std::string::npos)
      continue;
    const std::string mount =
        root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    cores = std::min(cores, TightestOnPath(mount, line.substr(second + 1)));
  }
  return cores;
}

}  // namespace kernsmith
