#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "output/events/snapshot_writer.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using namespace output;
using namespace std::chrono_literals;

class Snapshots : public testing::Test {
 protected:
  /// Writes the picture of a motion that ends now, and returns its path.
  std::filesystem::path write(SnapshotWriter& writer) const {
    const std::string name = writer.next_name(WallClock::now());
    writer.write({{noise_picture(small, 1)}, name});
    EXPECT_TRUE(wait_until([&] { return !writer.is_pending(name); }));
    return folder / name;
  }

  /// A file from an earlier run.
  std::filesystem::path old_file(const std::string& name) const {
    const auto path = folder.write(name, "old");
    last_write_time(path, std::filesystem::file_time_type::clock::now() - 48h);
    return path;
  }

  TempFolder folder;
};

TEST_F(Snapshots, OnlyItsOwnOldPicturesAreDeleted) {
  const auto own = old_file("motion_20200102T030405.678Z.jpg");
  const auto renamed = old_file("thief_20200102T030405.678Z.jpg");
  const auto of_a_shard = old_file("motion-1_20200102T030405.678Z.jpg");
  SnapshotWriter writer(SnapshotSettings{.dir = folder.path(), .keep = 24h});
  const auto fresh = write(writer);
  EXPECT_TRUE(wait_until([&] { return !exists(own); }));
  for (const auto& kept : {renamed, of_a_shard, fresh}) EXPECT_TRUE(exists(kept)) << kept;
}

TEST_F(Snapshots, TheOldestGoToStayUnderMaxSize) {
  std::vector<std::filesystem::path> files;
  {
    SnapshotWriter unlimited(SnapshotSettings{.dir = folder.path()});
    files.push_back(write(unlimited));
  }
  const auto size = static_cast<std::int64_t>(file_size(files[0]));
  SnapshotWriter writer(SnapshotSettings{.dir = folder.path(), .max_size = size * 5 / 2});
  for (int i = 0; i < 4; ++i) files.push_back(write(writer));
  const auto left = [&] {
    std::vector<int> found(files.size());
    std::ranges::transform(files, found.begin(), [](const auto& file) { return exists(file); });
    return found;
  };
  EXPECT_TRUE(wait_until([&] { return left() == std::vector{0, 0, 0, 1, 1}; }))
      << testing::PrintToString(left());
}

}  // namespace
}  // namespace cutwater::test
