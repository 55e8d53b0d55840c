#include "core/base/cores.hpp"

#include <gtest/gtest.h>

#include "tests/support/temp_folder.hpp"

namespace cutwater::test {
namespace {

TEST(UsableCores, FollowTheTightestQuotaOfEitherCgroupVersion) {
  const TempFolder root;
  const auto write = [&](const std::filesystem::path& file, const char* text) {
    create_directories((root.path() / file).parent_path());
    root.write(file, text);
  };
  const int all = usable_cores(root.path());
  if (all < 2) GTEST_SKIP() << "a quota cannot leave fewer cores than this machine has";

  write("proc/self/cgroup", "4:cpu,cpuacct:/old\n0::/slice/unit\n");
  write("sys/fs/cgroup/slice/unit/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/old/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu,cpuacct/old/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(usable_cores(root.path()), all);

  write("sys/fs/cgroup/slice/cpu.max", "50000 100000\n");
  EXPECT_EQ(usable_cores(root.path()), 1);
  write("sys/fs/cgroup/slice/cpu.max", "150000 100000\n");
  EXPECT_EQ(usable_cores(root.path()), 2);
  write("sys/fs/cgroup/cpu,cpuacct/old/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(usable_cores(root.path()), 1);
}

}  // namespace
}  // namespace cutwater::test
