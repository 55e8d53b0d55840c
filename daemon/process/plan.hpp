#pragma once

#include <string>
#include <vector>

#include "daemon/config/shard.hpp"

namespace cutwater::daemon {

struct FileJob {
  std::string input;
  std::string output;  ///< With `{name}` filled in.
};

enum class IfExists { refuse, overwrite, skip };

/// This shard's work. Before anything is written it throws a UsageError for an output that exists,
/// that is an input, or that two inputs share.
std::vector<FileJob> plan_jobs(std::vector<std::string> inputs, const std::string& output,
                               IfExists if_exists, const Shard& shard);

}  // namespace cutwater::daemon
