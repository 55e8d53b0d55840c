#include "daemon/config/shard.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <ranges>

#include "core/settings/text.hpp"

namespace cutwater::daemon {
namespace {

constexpr int max_shards = 100'000;

/// The environment variables that one scheduler sets; empty where it has none.
struct Variables {
  const char* index;
  const char* count = "";
  const char* rank_on_host = "";
  const char* first_index = "";
};

// The innermost launcher first: mpirun inside a Slurm job sees the variables of both.
constexpr auto schedulers = std::to_array<Variables>({
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT", "", "SLURM_ARRAY_TASK_MIN"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
    {"JOB_COMPLETION_INDEX"},
    {"NOMAD_ALLOC_INDEX"},
});

std::optional<int> variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? parse_integer(value, 0, INT32_MAX) : std::nullopt;
}

Shard from_environment(const Setting& setting, std::optional<int> count) {
  for (const Variables& names : schedulers) {
    auto index = variable(names.index);
    if (!index) continue;
    *index -= variable(names.first_index).value_or(0);
    if (!count) count = variable(names.count);
    if (!count) setting.fail("the scheduler gives an index but no count; write auto/N");
    return {*index, *count, variable(names.rank_on_host).value_or(*index)};
  }
  setting.fail("the environment has no index from MPI, Slurm, Kubernetes or Nomad; write I/N");
}

/// FNV-1a, then SplitMix64's finaliser. Instances of every version must agree on it.
std::uint64_t score(std::string_view camera, int shard) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : camera) hash = (hash ^ c) * 0x100000001b3;
  hash += 0x9e3779b97f4a7c15 * (shard + 1);
  hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
  return hash ^ (hash >> 31);
}

}  // namespace

Shard Shard::read(const Setting& setting) {
  constexpr std::string_view forms = "I/N with I from 0 to N-1, auto or auto/N";
  const std::string text = setting.text();
  const std::size_t slash = text.find('/');
  const std::string first = text.substr(0, slash);
  const auto index = parse_integer(first, 0, max_shards);
  const auto count = slash == std::string::npos
                         ? std::nullopt
                         : parse_integer(text.substr(slash + 1), 1, max_shards);
  if (index && count && *index < *count) return {*index, *count, *index};
  if (first != "auto" || (text != first && !count)) setting.expected(forms);

  const Shard shard = from_environment(setting, count);
  if (shard.index < 0 || shard.index >= shard.count) {
    setting.fail("the scheduler's index is not below the number of shards");
  }
  return shard;
}

bool Shard::owns(std::string_view camera) const {
  return index == std::ranges::max(std::views::iota(0, count), {},
                                   [&](int shard) { return score(camera, shard); });
}

}  // namespace cutwater::daemon
