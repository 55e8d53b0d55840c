#pragma once

#include <gst/gst.h>

namespace cutwater::ingest {

/// Makes an rtspsrc hand each packet straight on. TCP keeps packets in order, so a jitter buffer
/// would only cost two threads and a hand-over for each packet.
void bypass_jitter_buffer(GstElement* rtspsrc);

}  // namespace cutwater::ingest
