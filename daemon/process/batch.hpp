#pragma once

#include <stop_token>
#include <vector>

#include "daemon/process/process_file.hpp"

namespace cutwater::daemon {

/// How many inputs to work on at once unless `--jobs` says. One input alone leaves a GPU and most
/// cores idle, but each takes memory.
int default_jobs();

/// Processes the inputs, `at_once` at a time, and returns the exit status. A bad input is logged
/// and does not stop the rest. Throws the failure of a lone input, a lost GPU or an interruption.
int process_batch(const std::vector<FileJob>& jobs, int at_once, const ProcessSettings& processing,
                  Processor& processor, const std::stop_token& stop);

}  // namespace cutwater::daemon
