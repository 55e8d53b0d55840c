#pragma once

#include <string>

namespace cutwater::ffmpeg {

/// Stops FFmpeg from printing, for the whole process: its messages quote URLs with their passwords.
void capture_log();

enum class LogSource { codec, container };

/// The errors that FFmpeg has logged on this thread since the last call, on one line.
std::string take_errors(LogSource source);

}  // namespace cutwater::ffmpeg
