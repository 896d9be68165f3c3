#include "paddle_ops/platform/linux/cpu_quota.h"

#include <filesystem>
#include <string>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

// A folder that stands for /proc/self, with a tree of cgroups inside it.
class Cgroups : public testing::Test {
 protected:
  void Write(const std::string& name, const std::string& text) {
    std::filesystem::create_directories((folder_ / name).parent_path());
    WriteFile(folder_ / name, text);
  }
  void Mount(const std::string& root, const std::string& type) {
    Write("mountinfo", StrCat("30 20 0:26 ", root, " ", folder_.path().string(),
                              "/the\\040tree rw shared:4 - ", type, "\n"));
  }
  int64_t Quota() const { return CpuQuota(folder_.path()); }

  TempFolder folder_;
};

TEST_F(Cgroups, TheTightestQuotaAboveAServiceCounts) {
  EXPECT_EQ(Quota(), 0);
  Mount("/", "cgroup2 cgroup2 rw");
  Write("cgroup", "0::/system.slice/ocr.service\n");
  Write("the tree/other.slice/cpu.max", "100000 100000\n");
  Write("the tree/system.slice/ocr.service/cpu.max", "max 100000\n");
  EXPECT_EQ(Quota(), 0);
  Write("the tree/system.slice/cpu.max", "400000 100000\n");
  EXPECT_EQ(Quota(), 4);
  Write("the tree/system.slice/ocr.service/cpu.max", "250000 100000\n");
  EXPECT_EQ(Quota(), 3);
}

TEST_F(Cgroups, ANestedContainerOfVersionOneSeesItsSubtree) {
  Mount("/docker/outer", "cgroup cgroup rw,cpu,cpuacct");
  Write("cgroup", "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/outer/inner\n");
  Write("the tree/cpu.cfs_quota_us", "-1\n");
  Write("the tree/inner/cpu.cfs_quota_us", "100000\n");
  Write("the tree/inner/cpu.cfs_period_us", "50000\n");
  EXPECT_EQ(Quota(), 2);
}

}  // namespace
}  // namespace paddle_ops
