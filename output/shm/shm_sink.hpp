#pragma once

#include <memory>

#include "output/fanout/sink.hpp"

namespace cutwater::output {

std::unique_ptr<Sink> make_shm_sink(const Shm& settings, const std::shared_ptr<Reporter>& reporter);

}  // namespace cutwater::output
