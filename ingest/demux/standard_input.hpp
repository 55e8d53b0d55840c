#pragma once

#include <stop_token>

extern "C" {
#include <libavformat/avio.h>
}

#include "media/ffmpeg/handles.hpp"

namespace cutwater::ingest {

/// Standard input for libavformat, whose own `pipe:` cannot be interrupted while it is silent.
/// It belongs to one thread.
class StandardInput {
 public:
  explicit StandardInput(std::stop_token stop);
  ~StandardInput();
  StandardInput(const StandardInput&) = delete;
  StandardInput& operator=(const StandardInput&) = delete;

  AVIOContext* io() const { return io_.get(); }

 private:
  int read(std::uint8_t* buffer, int size) const;

  std::stop_token stop_;
  Owned<AVIOContext, avio_context_free> io_;
};

}  // namespace cutwater::ingest
