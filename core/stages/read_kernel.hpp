#pragma once

#include "core/stages/kernel.hpp"

namespace cutwater {

class Setting;

/// A list of rows, with both sides odd and weights within ±10^9.
Kernel<double> read_kernel(const Setting& setting);

}  // namespace cutwater
