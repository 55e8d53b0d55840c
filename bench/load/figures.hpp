#pragma once

#include "bench/load/trials.hpp"
#include "bench/report.hpp"

namespace cutwater::bench {

/// What the daemon's own metrics say of the window.
void report_metrics(const Plan& plan, const DaemonTrial& trial, Report& report);

/// What was seen of it from outside, beside ffmpeg if that was tried.
void report_outside(const Plan& plan, const DaemonTrial& trial, const std::optional<Window>& ffmpeg,
                    Report& report);

}  // namespace cutwater::bench
