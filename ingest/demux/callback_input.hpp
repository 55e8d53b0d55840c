#pragma once

#include <exception>
#include <functional>
#include <span>
#include <stop_token>
#include <string>

extern "C" {
#include <libavformat/avio.h>
}

#include "media/ffmpeg/handles.hpp"

namespace cutwater::ingest {

/// Fills the start of the buffer, and returns how many bytes that is: 0 at the end. It may throw.
using ReadFunction = std::function<std::size_t(std::span<char> buffer)>;

/// Reads standard input. Unlike libavformat's `pipe:`, it can be stopped while that is silent.
ReadFunction standard_input_reader(std::stop_token stop);

/// Lets libavformat read from a function. It belongs to one thread.
class CallbackInput {
 public:
  explicit CallbackInput(ReadFunction read);
  ~CallbackInput();
  CallbackInput(const CallbackInput&) = delete;
  CallbackInput& operator=(const CallbackInput&) = delete;

  AVIOContext* io() const { return io_.get(); }
  /// The bytes of the first read.
  const std::string& head() const { return head_; }
  /// Throws what the function threw, if it did. libavformat sees only a failed read.
  void rethrow_failure() const;

 private:
  int read(std::span<char> buffer) noexcept;

  ReadFunction read_;
  std::string head_;
  std::exception_ptr failure_;
  Owned<AVIOContext, avio_context_free> io_;
};

}  // namespace cutwater::ingest
