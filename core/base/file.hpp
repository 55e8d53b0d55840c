#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cutwater {

/// Throws an Error of the form "cannot ACTION: what errno says".
[[noreturn]] void throw_errno(std::string_view action);

/// Creates a folder and its parents, or throws. An empty path is the working folder.
void make_folder(const std::filesystem::path& folder);
/// The same, and lets only its owner into the folder itself.
void make_private_folder(const std::filesystem::path& folder);

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

/// A file that is written at its end. `shown` names it in messages. One thread at a time may call
/// it.
class File {
 public:
  /// None if something of that name exists.
  static std::optional<File> create_new(const std::filesystem::path& path, std::string shown);
  static File open(const std::filesystem::path& path, std::string shown);
  static File open_or_create(const std::filesystem::path& path);
  static File standard_output();

  /// Writes all of `bytes`, or throws and leaves the file as it was.
  void append(std::string_view bytes);
  /// Waits until all that has been written is on the disk.
  void sync();
  std::int64_t size() const;
  /// Whether it has been deleted since it was opened.
  bool deleted() const;

 private:
  File(int descriptor, std::string shown);

  Descriptor descriptor_;
  std::string shown_;
};

}  // namespace cutwater
