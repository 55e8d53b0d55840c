#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "tests/support/temp_folder.hpp"
#include "tests/support/wait.hpp"

namespace cutwater::test {

/// A program, looked up on PATH, and its arguments. No shell reads them.
using Command = std::vector<std::string>;

struct Launch {
  std::filesystem::path input = "/dev/null";  ///< Becomes standard input.
  std::filesystem::path folder;               ///< The working folder; ours by default.
  std::vector<std::string> environment;       ///< `NAME=value`, on top of ours.
};

/// Owns a running program and kills it when destroyed, or when the thread that started it ends.
/// One thread at a time may call it.
class Subprocess {
 public:
  explicit Subprocess(const Command& command, const Launch& launch = {});
  ~Subprocess();
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;

  pid_t pid() const { return pid_; }
  bool running();
  void signal(int number);
  /// The exit status, or 128 plus the signal that ended it; nothing if it outlasts `timeout`.
  std::optional<int> wait(Duration timeout = patience);

  /// What it has written to standard output so far.
  std::string output() const { return read_file(logs_ / "output"); }
  /// What it has written to standard error so far.
  std::string errors() const { return read_file(logs_ / "errors"); }

 private:
  TempFolder logs_;
  pid_t pid_;
  std::optional<int> status_;
};

struct Finished {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs a program to its end. Throws if that takes longer than `timeout`.
Finished run(const Command& command, const Launch& launch = {}, Duration timeout = patience);

/// Runs a program that must succeed, and returns its standard output.
std::string output_of(const Command& command);

}  // namespace cutwater::test
