#include "bench/load/usage.hpp"

#include <iterator>
#include <numeric>
#include <sstream>

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/subprocess.hpp"

namespace cutwater::bench {

Usage Usage::of(const std::vector<pid_t>& processes) {
  Usage usage;
  for (const pid_t process : processes) {
    // The fields of proc_pid_stat(5), from the third on: the second may hold spaces.
    const std::string stat = test::read_file(fmt::format("/proc/{}/stat", process));
    std::istringstream words(stat.substr(stat.rfind(')') + 1));
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    const auto field = [&](int number) { return std::stod(fields.at(number - 3)); };
    usage.cpu_seconds += (field(14) + field(15)) / sysconf(_SC_CLK_TCK);
    usage.threads += field(20);
    usage.resident_mib += field(24) * sysconf(_SC_PAGESIZE) / (1 << 20);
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
