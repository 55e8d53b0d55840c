#pragma once

#include <atomic>
#include <stop_token>
#include <string>

namespace cutwater::bench {

/// Plays one of the daemon's streams over TCP and counts its frames, until asked to stop. Throws an
/// Error if the stream ends. It reads many packets a call and looks only at their headers: 64 full
/// clients of MJPEG would take seven cores from the daemon that they are there to measure.
void count_rtsp_frames(const std::string& url, std::atomic<long>& frames,
                       const std::stop_token& stop);

}  // namespace cutwater::bench
