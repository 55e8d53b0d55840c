// An archive, shared among the ranks of a scheduler.

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/luma.hpp"
#include "tests/e2e/private_network.hpp"
#include "tests/e2e/running_daemon.hpp"
#include "tests/support/clip.hpp"

namespace cutwater::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class ShardedFolder : public testing::Test {
 protected:
  static constexpr int clips = 6;
  static constexpr std::size_t frames = 5;

  ShardedFolder() {
    write_footage(folder / "0.mp4", {.size = {64, 48}, .frames = frames});
    for (int i = 1; i < clips; ++i) fs::copy(folder / "0.mp4", folder / fmt::format("{}.mp4", i));
  }

  Finished shell(const std::string& launcher, const std::string& flags) const {
    const std::string line =
        fmt::format(R"({} "$0" process *.mp4 -o 'out/{{name}}.mp4' {})", launcher, flags);
    return run({"sh", "-c", line, CUTWATER_PROGRAM}, {.folder = folder.path()});
  }

  Finished mpirun(const std::string& mpi_flags, const std::string& flags) const {
    return shell("mpirun -n 4 --oversubscribe --allow-run-as-root " + mpi_flags,
                 "--shard auto " + flags);
  }

  std::set<std::string> outputs() const {
    std::set<std::string> names;
    for (const auto& file : fs::directory_iterator(folder / "out")) {
      names.insert(file.path().filename());
    }
    return names;
  }

  TempFolder folder;
};

// A rank exits 2 if it finds its output made, so success shows that no file was taken twice.
TEST_F(ShardedFolder, OpenMpiProcessesEveryFileOnceAndResumes) {
  in_private_network([&] {
    const Finished first = mpirun("", "");
    ASSERT_EQ(first.status, 0) << first.errors;
    ASSERT_EQ(outputs().size(), clips);
    for (const auto& name : outputs()) EXPECT_EQ(decode(folder / "out" / name).size(), frames);

    fs::remove(folder / "out/1.mp4");
    fs::remove(folder / "out/4.mp4");
    folder.write("out/0.mp4", "done before");
    const Finished resumed = mpirun("", "--skip-existing");
    ASSERT_EQ(resumed.status, 0) << resumed.errors;
    EXPECT_EQ(outputs().size(), clips);
    EXPECT_EQ(read_file(folder / "out/0.mp4"), "done before");
  });
}

TEST_F(ShardedFolder, WithTheDocumentedOptionOneBadFileStopsNoOtherRank) {
  in_private_network([&] {
    folder.write("2.mp4", "not a video");
    // Open MPI 4 reads the first option, and 5 the second.
    const Finished finished =
        mpirun("--mca orte_abort_on_non_zero_status 0 --mca state_base_error_non_zero_exit 0", "");
    EXPECT_THAT(finished.errors, HasSubstr("2.mp4"));
    EXPECT_THAT(outputs(), ElementsAre("0.mp4", "1.mp4", "3.mp4", "4.mp4", "5.mp4"));
  });
}

TEST_F(ShardedFolder, EachSchedulersVariablesGiveTheShare) {
  const std::pair<const char*, const char*> second_of_three[] = {
      {"PMI_RANK=1 PMI_SIZE=3", "auto"},
      {"SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=3", "auto"},
      {"SLURM_ARRAY_TASK_ID=11 SLURM_ARRAY_TASK_MIN=10 SLURM_ARRAY_TASK_COUNT=3 SLURM_PROCID=0",
       "auto"},
      {"JOB_COMPLETION_INDEX=1", "auto/3"},
  };
  for (const auto& [variables, shard] : second_of_three) {
    const Finished finished = shell(variables, fmt::format("--shard {}", shard));
    ASSERT_EQ(finished.status, 0) << finished.errors;
    EXPECT_THAT(outputs(), ElementsAre("1.mp4", "4.mp4")) << variables;
    fs::remove_all(folder / "out");
  }
  EXPECT_THAT(shell("JOB_COMPLETION_INDEX=1", "--shard auto").errors, HasSubstr("write auto/N"));
}

}  // namespace
}  // namespace cutwater::test
