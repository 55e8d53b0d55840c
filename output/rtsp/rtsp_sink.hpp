#pragma once

#include <memory>

#include "output/fanout/sink.hpp"

namespace cutwater::output {

/// Serves a path for as long as it lives. Each viewer gets a pipeline of its own, so that one who
/// is stuck holds up no other. `mounts` must outlive the sink.
std::unique_ptr<Sink> make_rtsp_sink(const Rtsp& settings, Codec codec, RtspMounts& mounts,
                                     const std::shared_ptr<Reporter>& reporter);

}  // namespace cutwater::output
