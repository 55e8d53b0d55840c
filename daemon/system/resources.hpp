#pragma once

#include <cstddef>
#include <exception>
#include <string>

/// The limits on descriptors, threads and memory, and what the user is told when one is reached.
namespace cutwater::daemon {

/// Makes every failed allocation say so in plain words. Also sends GLib's messages to the log, and
/// ends the process with the cause, not with a signal, where GLib or a thread cannot go on.
void explain_shortages();

/// The error's message, or a better one if it comes from a limit.
std::string describe(const std::exception& error);

/// Each camera and viewer holds several descriptors, and shells allow only 1,024 until asked.
void raise_descriptor_limit();

/// Throws an Error if the limit is too low for this many cameras to work at all.
void require_descriptors(std::size_t cameras);

/// Logs a warning, now and then, while nearly all descriptors are in use.
void warn_if_descriptors_run_low();

std::size_t descriptor_limit();
std::size_t open_descriptors();

}  // namespace cutwater::daemon
