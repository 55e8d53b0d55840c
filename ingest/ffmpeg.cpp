#include "ingest/ffmpeg.hpp"

#include <array>
#include <cstdio>
#include <mutex>
#include <utility>

#include <dlfcn.h>
#include <fmt/core.h>
#include <syslog.h>

#include "core/base/error.hpp"

namespace cutwater::ingest::ffmpeg {
namespace {

constexpr std::size_t longest_complaints = 300;

std::string& complaints(Speaker speaker) {
  thread_local std::array<std::string, 2> by_speaker;
  return by_speaker.at(static_cast<std::size_t>(speaker));
}

void keep_errors(void* context, int level, const char* format, va_list arguments) {
  if ((level & 0xff) > AV_LOG_ERROR) return;  // The upper bits hold a colour.
  const bool codec = context && *static_cast<const AVClass**>(context) == avcodec_get_class();
  std::string& kept = complaints(codec ? Speaker::codec : Speaker::container);
  std::array<char, longest_complaints> buffer{};
  const int length = std::vsnprintf(buffer.data(), buffer.size(), format, arguments);
  // Half a password would escape scrubbing, so a message is kept whole or not at all.
  if (length < 0 || kept.size() + length >= longest_complaints) return;
  std::string_view message(buffer.data());
  message = message.substr(0, message.find_last_not_of(" .\r\n") + 1);
  if (kept.find(message) == std::string::npos)
    kept.append(kept.empty() ? "" : "; ").append(message);
}

}  // namespace

std::string describe(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), status);
}

void check(int status, std::string_view action) {
  if (status < 0) throw Error(fmt::format("cannot {}: {}", action, describe(status)));
}

std::optional<Duration> to_duration(std::int64_t timestamp, AVRational time_base) {
  if (timestamp == AV_NOPTS_VALUE) return std::nullopt;
  // Half the range, so that the difference of any two fits.
  constexpr std::int64_t limit = Duration::max().count() / 2;
  const std::int64_t count = av_rescale_q(timestamp, time_base, {1, Duration::period::den});
  if (count < -limit || count > limit) return std::nullopt;
  return Duration(count);
}

void capture_log() {
  static std::once_flag once;
  std::call_once(once, [] {
    av_log_set_callback(keep_errors);
    // libsrt, if FFmpeg has it, prints a line of its own for every call that fails.
    if (void* set_level = dlsym(RTLD_DEFAULT, "srt_setloglevel")) {
      reinterpret_cast<void (*)(int)>(set_level)(LOG_CRIT);
    }
  });
}

std::string take_complaints(Speaker speaker) { return std::exchange(complaints(speaker), {}); }

}  // namespace cutwater::ingest::ffmpeg
