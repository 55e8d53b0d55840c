#include "media/ffmpeg/handles.hpp"

#include <array>

#include <fmt/core.h>

namespace cutwater::ffmpeg {

BufferRef share(std::shared_ptr<const void> owner, std::uint8_t* data, std::size_t size) {
  using Owner = std::shared_ptr<const void>;
  auto* kept = new Owner(std::move(owner));
  const auto release = [](void* held, std::uint8_t*) { delete static_cast<Owner*>(held); };
  AVBufferRef* buffer = av_buffer_create(data, size, release, kept, AV_BUFFER_FLAG_READONLY);
  if (buffer == nullptr) delete kept;
  return BufferRef(allocated(buffer));
}

Dictionary::Dictionary(const OptionMap& options) {
  for (const auto& [key, value] : options) av_dict_set(&entries_, key.c_str(), value.c_str(), 0);
}

Failure::Failure(int status, std::string_view action)
    : Error(fmt::format("cannot {}: {}", action, describe(status))), status_(status) {}

std::string describe(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), status);
}

void check(int status, std::string_view action) {
  if (status < 0) throw Failure(status, action);
}

}  // namespace cutwater::ffmpeg
