#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/port.hpp"
#include "tests/support/subprocess.hpp"

namespace cutwater::test {

/// Runs the built program to its end.
Finished cutwater(const Command& arguments, const Launch& launch = {});

/// A file of this checkout.
std::filesystem::path project_file(const std::string& path);

/// `text` with every `from` replaced. Throws if there is none.
std::string replaced(std::string text, const std::string& from, const std::string& to);

struct Reply {
  int status = 0;  ///< 0 if nothing answered.
  std::string body;
};

/// Owns `cutwater run`, on free loopback ports, and is made once that is ready. For one thread.
class RunningDaemon {
 public:
  /// Runs this config from a folder of its own, where its relative paths then start.
  explicit RunningDaemon(const std::string& config, const Command& flags = {},
                         const Launch& launch = {});
  /// Runs `cutwater run ARGUMENTS`.
  explicit RunningDaemon(const Command& arguments);
  /// Prints the log if the test has failed.
  ~RunningDaemon();

  Reply get(const std::string& path, const std::map<std::string, std::string>& headers = {}) const;
  std::string rtsp_url(const std::string& path, const std::string& login = "") const;

  /// The sum of the series that start with `prefix`, as in `cutwater_camera_up{camera="a"}`.
  double metric(const std::string& prefix) const;
  /// Waits until that camera has processed this many more frames.
  [[nodiscard]] bool processes(const std::string& camera, int frames) const;
  /// Sends SIGTERM and returns the exit status, or -1 if it does not end.
  int stop();

  const TempFolder folder;
  const int http_port = free_port();
  const int rtsp_port = free_port();
  Subprocess process;

 private:
  Command command(Command arguments, const Command& flags) const;
  void wait_until_ready();
};

/// The sum of the series in `metrics` that start with `prefix`; NaN if there is none.
double sum_of(const std::string& metrics, const std::string& prefix);

}  // namespace cutwater::test
