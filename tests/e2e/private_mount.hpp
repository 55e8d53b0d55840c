#pragma once

#include <filesystem>
#include <string>

namespace cutwater::test {

/// Owns a mount that only the thread that made it can see, and the programs that it then starts.
/// Mounting takes root, so a test skips unless `problem` is empty.
class PrivateMount {
 public:
  static PrivateMount small_disk(const std::filesystem::path& folder, const std::string& size);
  /// Every call on it waits for ever, as on an NFS share whose server has gone.
  static PrivateMount dead_disk(const std::filesystem::path& folder);

  PrivateMount(const PrivateMount&) = delete;
  PrivateMount& operator=(const PrivateMount&) = delete;
  ~PrivateMount();

  const std::string& problem() const { return problem_; }

  /// Takes all of the room that is left, until `make_room`.
  void fill() const;
  void make_room() const;

 private:
  PrivateMount(std::filesystem::path folder, const char* type, const std::string& options,
               int server = -1);

  std::filesystem::path folder_;
  int server_;  ///< The descriptor on which a FUSE server would answer.
  std::string problem_;
};

}  // namespace cutwater::test
