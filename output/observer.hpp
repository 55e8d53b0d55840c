#pragma once

#include <string_view>

#include "core/base/time.hpp"

namespace cutwater::output {

/// Is told how one camera's outputs fare. Any thread may call it, and it must not wait.
/// `output` is an output's name.
class OutputObserver {
 public:
  virtual ~OutputObserver() = default;

  /// A frame was written or sent, this long after its last packet came in.
  virtual void on_output_latency(std::string_view output, Duration latency) = 0;
  virtual void on_encode_time(Duration duration) = 0;
  /// A frame was given up because the encoder or the destination is too slow.
  virtual void on_output_dropped(std::string_view output) = 0;
  /// The output has logged the message already, and will try again by itself.
  virtual void on_output_error(std::string_view output, std::string_view message) = 0;
};

}  // namespace cutwater::output
