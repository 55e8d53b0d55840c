#include "ingest/demux/callback_input.hpp"

#include <poll.h>
#include <unistd.h>

#include "core/base/file.hpp"

namespace cutwater::ingest {

ReadFunction standard_input_reader(std::stop_token stop) {
  return [stop = std::move(stop)](std::span<char> buffer) -> std::size_t {
    constexpr int milliseconds_between_checks = 100;
    while (!stop.stop_requested()) {
      pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
      if (poll(&input, 1, milliseconds_between_checks) <= 0) continue;
      const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
      if (count >= 0) return count;
      if (errno != EINTR && errno != EAGAIN) throw_errno("read it");
    }
    throw Error("interrupted");
  };
}

CallbackInput::CallbackInput(ReadFunction read) : read_(std::move(read)) {
  constexpr int buffer_size = 64 << 10;
  auto* buffer = static_cast<unsigned char*>(ffmpeg::allocated(av_malloc(buffer_size)));
  const auto read_some = [](void* self, std::uint8_t* to, int size) {
    return static_cast<CallbackInput*>(self)->read(
        {reinterpret_cast<char*>(to), static_cast<std::size_t>(size)});
  };
  io_.reset(ffmpeg::allocated(
      avio_alloc_context(buffer, buffer_size, 0, this, read_some, nullptr, nullptr)));
}

// The context does not own its buffer, and FFmpeg may have replaced the one that we gave it.
CallbackInput::~CallbackInput() { av_free(io_->buffer); }

void CallbackInput::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

int CallbackInput::read(std::span<char> buffer) noexcept {
  if (failure_) return AVERROR_EXIT;
  try {
    const std::size_t size = read_(buffer);
    if (head_.empty()) head_.assign(buffer.data(), size);
    return size > 0 ? static_cast<int>(size) : AVERROR_EOF;
  } catch (const std::exception&) {
    failure_ = std::current_exception();
    return AVERROR_EXIT;
  }
}

}  // namespace cutwater::ingest
