#include "bench/load/usage.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <numeric>
#include <sstream>

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/subprocess.hpp"

namespace cutwater::bench {
namespace {

/// A process's or a thread's line of proc_pid_stat(5). It is empty if that has ended.
class ProcStat {
 public:
  explicit ProcStat(const std::filesystem::path& folder) {
    std::getline(std::ifstream(folder / "stat"), line_);
    // The second field is the name in brackets, which may hold spaces.
    std::istringstream words(line_.substr(line_.rfind(')') + 1));
    fields_.assign(std::istream_iterator<std::string>(words), {});
  }

  bool is_named(const std::string& name) const {
    return line_.find('(' + name + ')') != line_.npos;
  }
  double field(int number) const { return std::stod(fields_.at(number - 3)); }
  double cpu_seconds() const { return (field(14) + field(15)) / sysconf(_SC_CLK_TCK); }

 private:
  std::string line_;
  std::vector<std::string> fields_;
};

}  // namespace

Usage Usage::of(const std::vector<pid_t>& processes) {
  Usage usage;
  for (const pid_t process : processes) {
    const std::filesystem::path folder = fmt::format("/proc/{}", process);
    const ProcStat stat(folder);
    usage.cpu_seconds += stat.cpu_seconds();
    usage.threads += stat.field(20);
    usage.resident_mib += stat.field(24) * sysconf(_SC_PAGESIZE) / (1 << 20);
    for (const auto& task : std::filesystem::directory_iterator(folder / "task")) {
      const ProcStat thread(task);
      if (thread.is_named("find-people")) usage.detector_seconds += thread.cpu_seconds();
    }
  }
  return usage;
}

std::optional<double> gpu_mib_in_use() {
  const test::Finished query =
      test::run({"nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"});
  if (query.status != 0) return std::nullopt;
  std::istringstream lines(query.output);
  return std::accumulate(std::istream_iterator<double>(lines), {}, 0.0);
}

void allow_many_sockets() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace cutwater::bench
