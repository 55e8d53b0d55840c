#include "media/ffmpeg/memory_io.hpp"

#include <utility>

#include "media/ffmpeg/handles.hpp"

namespace cutwater::ffmpeg {

MemoryIo::MemoryIo() {
  constexpr int buffer_bytes = 1 << 16;
  // FFmpeg 7 makes `data` const.
  const auto collect = [](void* bytes, auto* data, int size) {
    static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), size);
    return size;
  };
  auto* buffer = static_cast<std::uint8_t*>(allocated(av_malloc(buffer_bytes)));
  context_.reset(
      allocated(avio_alloc_context(buffer, buffer_bytes, 1, &bytes_, nullptr, collect, nullptr)));
}

std::string MemoryIo::take() {
  avio_flush(context_.get());
  return std::exchange(bytes_, {});
}

void MemoryIo::free_context(AVIOContext* context) {
  av_free(context->buffer);
  avio_context_free(&context);
}

}  // namespace cutwater::ffmpeg
