#include "tests/e2e/private_mount.hpp"

#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

namespace cutwater::test {

PrivateMount PrivateMount::small_disk(const std::filesystem::path& folder,
                                      const std::string& size) {
  return {folder, "tmpfs", "size=" + size};
}

PrivateMount PrivateMount::dead_disk(const std::filesystem::path& folder) {
  const int server = open("/dev/fuse", O_RDWR | O_CLOEXEC);
  return {folder, "fuse", fmt::format("fd={},rootmode=40000,user_id=0,group_id=0", server), server};
}

PrivateMount::PrivateMount(std::filesystem::path folder, const char* type,
                           const std::string& options, int server)
    : folder_(std::move(folder)), server_(server) {
  create_directories(folder_);
  if (unshare(CLONE_NEWNS) != 0 ||
      mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount("test", folder_.c_str(), type, 0, options.c_str()) != 0) {
    problem_ = fmt::format("cannot mount {}: {}", type, std::generic_category().message(errno));
  }
}

PrivateMount::~PrivateMount() {
  if (server_ >= 0) close(server_);
  if (problem_.empty()) umount2(folder_.c_str(), MNT_DETACH);
}

void PrivateMount::fill() const {
  std::ofstream ballast(folder_ / "ballast", std::ios::app);
  const std::string page(4096, 'x');
  while (ballast) ballast << page;
}

void PrivateMount::make_room() const { remove(folder_ / "ballast"); }

}  // namespace cutwater::test
