#pragma once

#include "bench/load/audience.hpp"
#include "bench/load/hls_viewers.hpp"
#include "bench/load/recorded_packets.hpp"
#include "bench/load/scrape.hpp"
#include "bench/load/startup.hpp"
#include "bench/load/usage.hpp"

namespace cutwater::bench {

/// What was measured from outside over one window, after start-up.
struct Window {
  std::string name;  ///< Of a peer, with the flags that set it apart.
  double seconds = 0;
  double cores = 0;
  double detector_cores = 0;  ///< The part of those that went to the person detector.
  double own_cores = 0;       ///< Those of the cameras and the viewers.
  Usage at_end;
  Viewers::Tally tally;     ///< Empty without viewers.
  RecordedPackets packets;  ///< Of the first camera, with `copy_peer`.
};

struct DaemonTrial {
  Window window;
  Startup first_start;
  std::optional<double> checked_seconds;  ///< Until every scene was learned and checked.
  std::optional<Startup> restart;
  double unwatched_threads = 0;  ///< Before any viewer came.
  double recorded_bytes = 0;     ///< In the window, by outputs whose `dir` is relative.
  double stop_seconds = 0;
  std::optional<double> gpu_mib;
  std::optional<HlsViewers::Stalls> hls;
  double scrape_seconds = 0;  ///< How long `/metrics` took to answer at the end.
  Scrape growth;              ///< Over the window.
  Scrape last;
  std::string log;
};

/// Runs `cutwater run` on the cameras. Throws if it fails, or if a camera never comes up.
DaemonTrial try_daemon(const Plan& plan, const Cameras& cameras);

/// Relays each camera with an ffmpeg of its own, at its lowest latency and with no filter. Its
/// viewers use RTMP, since ffmpeg cannot serve RTSP. On a host with a GPU it is tried with software
/// decoding and with NVDEC, and the better window counts.
Window try_ffmpeg(const Plan& plan, const Cameras& cameras);

/// Records each camera with an ffmpeg of its own, into the same kind of files, by stream copy.
Window try_ffmpeg_copy(const Plan& plan, const Cameras& cameras);

}  // namespace cutwater::bench
