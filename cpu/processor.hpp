#pragma once

#include <memory>

#include "pipeline/processor.hpp"

namespace cutwater::cpu {

/// A processor with one worker for each core.
std::unique_ptr<Processor> make_processor();

}  // namespace cutwater::cpu
