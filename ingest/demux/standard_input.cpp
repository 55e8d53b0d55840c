#include "ingest/demux/standard_input.hpp"

#include <poll.h>
#include <unistd.h>

namespace cutwater::ingest {

StandardInput::StandardInput(std::stop_token stop) : stop_(std::move(stop)) {
  constexpr int buffer_size = 64 << 10;
  auto* buffer = static_cast<unsigned char*>(ffmpeg::allocated(av_malloc(buffer_size)));
  const auto read_some = [](void* self, std::uint8_t* to, int size) {
    return static_cast<StandardInput*>(self)->read(to, size);
  };
  io_.reset(ffmpeg::allocated(
      avio_alloc_context(buffer, buffer_size, 0, this, read_some, nullptr, nullptr)));
}

// FFmpeg may have replaced the buffer.
StandardInput::~StandardInput() { av_free(io_->buffer); }

int StandardInput::read(std::uint8_t* buffer, int size) const {
  constexpr int milliseconds_between_checks = 100;
  while (!stop_.stop_requested()) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, milliseconds_between_checks) <= 0) continue;
    const auto count = static_cast<int>(::read(STDIN_FILENO, buffer, size));
    if (count >= 0) return count > 0 ? count : AVERROR_EOF;
    if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

}  // namespace cutwater::ingest
