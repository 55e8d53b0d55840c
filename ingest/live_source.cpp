#include "ingest/live_source.hpp"

#include <algorithm>

#include <pthread.h>

#include "core/base/backoff.hpp"
#include "core/base/time.hpp"
#include "ingest/live/connection.hpp"
#include "ingest/live/receiver.hpp"

namespace cutwater::ingest {
namespace {

/// The one place that retries: everything below it only throws.
void supervise(const std::stop_token& stop, SourceSettings settings, DecodeTarget target,
               SourceObserver& observer) {
  pthread_setname_np(pthread_self(), "decode");
  SourceReceiver receiver(std::move(settings), std::move(target), observer);
  Backoff backoff;
  while (!stop.stop_requested()) {
    const Clock::time_point began = Clock::now();
    try {
      receiver.run(stop);
      if (!stop.stop_requested()) observer.on_ended();
      return;
    } catch (const DeviceLost& error) {
      observer.on_device_lost(error.what());
      return;
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      observer.on_down(error.what());
      const Duration outage = Clock::now() - receiver.last_frame();
      const bool denied = dynamic_cast<const AccessDenied*>(&error) != nullptr;
      const Duration wait = denied ? backoff.after_denial(outage) : backoff.after_failure(outage);
      // The time that an attempt spent waiting for a silent source counts towards the wait.
      sleep_until((denied ? Clock::now() : std::max(began, receiver.last_frame())) + wait, stop);
    }
  }
}

}  // namespace

LiveSource::LiveSource(SourceSettings settings, DecodeTarget target, SourceObserver& observer)
    : thread_(supervise, std::move(settings), std::move(target), std::ref(observer)) {}

}  // namespace cutwater::ingest
