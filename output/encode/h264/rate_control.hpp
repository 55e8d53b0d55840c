#pragma once

#include <optional>

#include "output/encode/h264/encoder.hpp"

namespace cutwater::h264 {

/// H.264's coarsest quantiser. Beyond it, up to `last_resort_qp`, bits only count for more in every
/// decision, until next to nothing is coded.
inline constexpr int max_qp = 51;
inline constexpr int last_resort_qp = 63;

/// What to try for a picture.
struct Budget {
  int qp = 0;
  int max_bits = 0;  ///< If the picture needs more, it is coded again.
};

/// Chooses one QP for each picture, from the sizes of those before it.
class RateControl {
 public:
  explicit RateControl(const Settings& settings);

  /// Forgets what pictures cost, but not what was spent.
  void start_sequence(int macroblocks);

  Budget plan(Duration time, bool keyframe);
  /// The next try, after the last took more than its `max_bits`.
  Budget retry(int bits);
  void spent(int bits);

 private:
  double wanted_qp() const;
  double room() const;
  Budget budget_at(double qp);

  Settings settings_;
  std::optional<double> rate_;  ///< The bitrate or its cap.
  int macroblocks_ = 0;

  std::optional<Duration> last_time_;
  double interval_;      ///< The usual seconds between pictures.
  double buffered_ = 0;  ///< The bits in the one-second buffer.
  double debt_ = 0;      ///< The bits spent beyond the rate. It also remembers some that were not.

  /// The bits that a picture of each kind would take at QP 0, if sizes followed the model so far.
  double inter_complexity_ = 0;
  double key_complexity_ = 0;
  int inter_pictures_ = 0;
  std::optional<double> inter_qp_;

  bool keyframe_ = false;
  int qp_ = 0;
};

}  // namespace cutwater::h264
