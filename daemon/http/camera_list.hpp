#pragma once

#include <string>

namespace cutwater::daemon {

class Daemon;

/// The body of `/api/cameras`.
std::string camera_list(const Daemon& daemon);

}  // namespace cutwater::daemon
