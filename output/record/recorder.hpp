#pragma once

#include <memory>
#include <string>

#include "output/fanout/sink.hpp"

namespace cutwater::output {

/// How the names of an output's segments start.
inline std::string segment_prefix(const std::string& camera, const std::string& output) {
  return camera + '_' + output + '_';
}

std::unique_ptr<Sink> make_recorder(const Record& settings, std::string prefix,
                                    const std::shared_ptr<Reporter>& reporter);

}  // namespace cutwater::output
