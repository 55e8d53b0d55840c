#include "media/ffmpeg/log.hpp"

#include <array>
#include <cstdio>
#include <mutex>
#include <utility>

#include <dlfcn.h>
#include <syslog.h>

#include "media/ffmpeg/handles.hpp"

namespace cutwater::ffmpeg {
namespace {

constexpr std::size_t longest_errors = 300;

std::string& errors_of(LogSource source) {
  thread_local std::array<std::string, 2> by_source;
  return by_source.at(static_cast<std::size_t>(source));
}

void keep_errors(void* context, int level, const char* format, va_list arguments) {
  if ((level & 0xff) > AV_LOG_ERROR) return;  // The upper bits hold a colour.
  const bool codec = context && *static_cast<const AVClass**>(context) == avcodec_get_class();
  std::string& kept = errors_of(codec ? LogSource::codec : LogSource::container);
  std::array<char, longest_errors> buffer{};
  const int length = std::vsnprintf(buffer.data(), buffer.size(), format, arguments);
  // A message is kept whole or not at all: a password that is cut short could not be found and
  // hidden.
  if (length < 0 || kept.size() + length >= longest_errors) return;
  std::string_view message(buffer.data());
  message = message.substr(0, message.find_last_not_of(" .\r\n") + 1);
  if (kept.find(message) == std::string::npos)
    kept.append(kept.empty() ? "" : "; ").append(message);
}

}  // namespace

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

std::string take_errors(LogSource source) { return std::exchange(errors_of(source), {}); }

}  // namespace cutwater::ffmpeg
