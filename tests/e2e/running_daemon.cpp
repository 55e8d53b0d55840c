#include "tests/e2e/running_daemon.hpp"

#include <cmath>
#include <csignal>
#include <iostream>
#include <sstream>

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <httplib.h>

namespace cutwater::test {

Finished cutwater(const Command& arguments, const Launch& launch) {
  Command command{CUTWATER_PROGRAM};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run(command, launch);
}

std::filesystem::path project_file(const std::string& path) {
  return std::filesystem::path(CUTWATER_SOURCE_DIR) / path;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  auto at = text.find(from);
  if (at == std::string::npos) throw std::runtime_error("the text has no " + from);
  for (; at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

double sum_of(const std::string& metrics, const std::string& prefix) {
  std::optional<double> sum;
  std::istringstream lines(metrics);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(prefix)) sum = sum.value_or(0) + std::stod(line.substr(line.rfind(' ')));
  }
  return sum.value_or(NAN);
}

RunningDaemon::RunningDaemon(const std::string& config, const Command& flags, const Launch& launch)
    : process(command({"--config", folder.write("config.yaml", config)}, flags), launch) {
  wait_until_ready();
}

RunningDaemon::RunningDaemon(const Command& arguments) : process(command(arguments, {})) {
  wait_until_ready();
}

RunningDaemon::~RunningDaemon() {
#ifdef __SANITIZE_ADDRESS__
  stop();  // Leaks are looked for at an orderly exit.
#endif
  if (testing::Test::HasFailure()) std::cerr << "cutwater's log:\n" << process.errors();
}

Command RunningDaemon::command(Command arguments, const Command& flags) const {
  arguments.insert(arguments.begin(), {CUTWATER_PROGRAM, "run", "--http-listen",
                                       fmt::format("127.0.0.1:{}", http_port), "--rtsp-listen",
                                       fmt::format("127.0.0.1:{}", rtsp_port)});
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return arguments;
}

void RunningDaemon::wait_until_ready() {
  const bool settled =
      wait_until([&] { return !process.running() || get("/readyz").status == 200; });
  if (!settled || !process.running()) {
    throw std::runtime_error("cutwater did not get ready:\n" + process.errors());
  }
}

Reply RunningDaemon::get(const std::string& path,
                         const std::map<std::string, std::string>& headers) const {
  httplib::Client client("127.0.0.1", http_port);
  client.set_read_timeout(patience);
  client.set_decompress(false);
  const auto result = client.Get(path, httplib::Headers(headers.begin(), headers.end()));
  return result ? Reply{result->status, result->body} : Reply{};
}

std::string RunningDaemon::rtsp_url(const std::string& path, const std::string& login) const {
  return fmt::format("rtsp://{}{}127.0.0.1:{}/{}", login, login.empty() ? "" : "@", rtsp_port,
                     path);
}

double RunningDaemon::metric(const std::string& prefix) const {
  return sum_of(get("/metrics").body, prefix);
}

bool RunningDaemon::processes(const std::string& camera, int frames) const {
  const auto series = fmt::format("cutwater_frames_processed_total{{camera=\"{}\"}}", camera);
  const double goal = metric(series) + frames;
  return wait_until([&] { return metric(series) >= goal; });
}

int RunningDaemon::stop() {
  process.signal(SIGTERM);
  return process.wait().value_or(-1);
}

}  // namespace cutwater::test
