#include "src/base/cpu_quota.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>

namespace kernsmith {
namespace {

size_t QuotaWith(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = ::testing::TempDir() + "/cpu_quota";
  std::filesystem::remove_all(root);
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  }
  return CpuQuota(root);
}

TEST(CpuQuota, IsTheTightestOnTheWayToTheRoot) {
  EXPECT_EQ(QuotaWith({}), SIZE_MAX);
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "0::/a/b\n"},
                       {"sys/fs/cgroup/a/b/cpu.max", "max 100000\n"},
                       {"sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
                       {"sys/fs/cgroup/cpu.max", "800000 100000\n"}}),
            3u);
}

TEST(CpuQuota, ReadsVersion1) {
  const auto quota = [](const char* microseconds) {
    return QuotaWith({{"proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/1234\n"},
                      {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", microseconds},
                      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}});
  };
  EXPECT_EQ(quota("50000\n"), 1u);
  EXPECT_EQ(quota("-1\n"), SIZE_MAX);
}

}  // namespace
}  // namespace kernsmith
