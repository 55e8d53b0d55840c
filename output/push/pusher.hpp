#pragma once

#include <memory>

#include "output/fanout/sink.hpp"

namespace cutwater::output {

std::unique_ptr<Sink> make_pusher(const Push& settings, const std::shared_ptr<Reporter>& reporter);

}  // namespace cutwater::output
