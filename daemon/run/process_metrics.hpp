#pragma once

#include "daemon/run/exposition.hpp"

namespace cutwater::daemon {

/// Adds the `process_*` metrics that Prometheus's own clients have.
void expose_process(Exposition& exposition);

}  // namespace cutwater::daemon
