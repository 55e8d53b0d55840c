#include "tests/support/subprocess.hpp"

#include <csignal>
#include <system_error>

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/error.hpp"

namespace cutwater::test {
namespace {

constexpr int cannot_start = 127;

void redirect(int descriptor, const char* file, int flags) {
  const int opened = open(file, flags, 0600);
  if (opened < 0 || dup2(opened, descriptor) < 0) _exit(cannot_start);
}

pid_t start(const Command& command, const Launch& launch, const TempFolder& logs) {
  Command words{"env"};
  if (!launch.folder.empty()) words.push_back("--chdir=" + launch.folder.string());
  // No test reads or leaves state in the user's home.
  words.push_back("XDG_STATE_HOME=" + (logs / "state").string());
  words.insert(words.end(), launch.environment.begin(), launch.environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const std::string output = logs / "output";
  const std::string errors = logs / "errors";

  const pid_t pid = fork();
  if (pid < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (pid > 0) return pid;

  // Other threads' locks were copied as they stood, so the child must not allocate.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  redirect(STDIN_FILENO, launch.input.c_str(), O_RDONLY);
  redirect(STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT);
  redirect(STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT);
  closefrom(STDERR_FILENO + 1);
  execvp(arguments[0], arguments.data());
  _exit(cannot_start);
}

}  // namespace

Subprocess::Subprocess(const Command& command, const Launch& launch)
    : pid_(start(command, launch, logs_)) {}

Subprocess::~Subprocess() {
  if (!running()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Subprocess::running() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

void Subprocess::signal(int number) {
  if (running()) kill(pid_, number);
}

std::optional<int> Subprocess::wait(Duration timeout) {
  return wait_until([this] { return !running(); }, timeout) ? status_ : std::nullopt;
}

Finished run(const Command& command, const Launch& launch, Duration timeout) {
  Subprocess process(command, launch);
  const std::optional<int> status = process.wait(timeout);
  if (!status) {
    throw Error(fmt::format("`{}` did not end: {}", fmt::join(command, " "), process.errors()));
  }
  return {*status, process.output(), process.errors()};
}

std::string output_of(const Command& command) {
  const Finished finished = run(command);
  if (finished.status != 0) {
    throw Error(fmt::format("`{}` exited with {}: {}", fmt::join(command, " "), finished.status,
                            finished.errors));
  }
  return finished.output;
}

}  // namespace cutwater::test
