#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cutwater::test {

/// Owns a new, empty folder, and deletes it with all that is in it.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Makes or replaces a file in the folder, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

/// All of a file, or nothing if there is none.
std::string read_file(const std::filesystem::path& file);

}  // namespace cutwater::test
