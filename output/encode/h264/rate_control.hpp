#pragma once

#include <deque>
#include <optional>

#include "output/encode/h264/encoder.hpp"

namespace cutwater::h264 {

/// H.264's coarsest quantiser. Beyond it, up to `last_resort_qp`, bits only count for more in every
/// decision, until next to nothing is coded.
inline constexpr int max_qp = 51;
inline constexpr int last_resort_qp = 63;

/// How long a picture's errors are likely to last. Whatever keeps still is copied from picture to
/// picture, so bits are best spent on keyframes and on every fourth P picture.
enum class Importance { keyframe, anchor, passing };

/// What to try for a picture.
struct Budget {
  Importance importance{};
  int qp = 0;
  int max_bits = 0;  ///< If the picture needs more, it is coded again.
};

/// Chooses one QP for each picture, from the sizes of those before it.
class RateControl {
 public:
  explicit RateControl(const Settings& settings);

  /// Forgets what pictures cost, but not what was spent.
  void start_sequence(int macroblocks, int max_picture_bits);

  Budget plan(Duration time, bool keyframe);
  /// The next try, after the last took more than its `max_bits`.
  Budget retry(int bits);
  /// `moving` is the share of the macroblocks that were not predicted in place.
  void spent(int bits, double moving);

 private:
  double quality_qp() const;
  double wanted_qp() const;
  double room() const;
  Budget budget_at(double qp);

  Settings settings_;
  std::optional<double> rate_;  ///< The bitrate or its cap.
  int macroblocks_ = 0;
  int max_picture_bits_ = 0;

  std::optional<Duration> last_time_;
  double interval_;      ///< The usual seconds between pictures.
  double buffered_ = 0;  ///< The bits in the one-second buffer.
  double debt_ = 0;      ///< The bits spent above the rate; negative, up to a limit, if unspent.

  struct FrameBits {
    double time;
    int bits;
  };
  double clock_ = 0;              ///< In seconds. Unlike stream time, it always advances.
  std::deque<FrameBits> recent_;  ///< The last ten seconds.
  double recent_bits_ = 0;

  /// The bits that a picture of each kind would take at QP 0, if sizes followed the model so far.
  double inter_complexity_ = 0;
  double key_complexity_ = 0;
  double moving_ = 0;
  int inter_pictures_ = 0;
  std::optional<double> base_qp_;  ///< That of passing pictures.

  int since_keyframe_ = 0;
  Importance importance_{};
  int qp_ = 0;
};

}  // namespace cutwater::h264
