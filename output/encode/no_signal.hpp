#pragma once

#include "core/picture/picture.hpp"
#include "media/packet.hpp"

namespace cutwater::output {

/// A dark picture in host memory that says "NO SIGNAL", with the size and tags of `format`. It
/// stays below mid-grey, so a program that thresholds a mask sees no foreground in it.
Picture draw_no_signal(const StreamFormat& format);

}  // namespace cutwater::output
