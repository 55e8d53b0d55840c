#include "output/encode/h264/rate_control.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/log.hpp"

namespace cutwater::h264 {
namespace {

constexpr int anchor_period = 4;

/// How far a picture's QP is below the base.
constexpr int boost(Importance importance) {
  return importance == Importance::keyframe ? 5 : (importance == Importance::anchor ? 2 : 0);
}
constexpr int constant_qp_keyframe_boost = 3;
constexpr double least_steered_qp = 6;

/// The steps of QP that halve a picture's bits.
constexpr double inter_halving = 5;
constexpr double key_halving = 7.5;

/// These count in seconds of the bitrate or cap.
/// The buffer is steered to this, so that it neither runs dry nor lacks room for a keyframe.
constexpr double resting_fill = 0.15;
/// A cap begins to bind around this.
constexpr double capped_fill = 0.4;
/// How much of what a `bitrate` left unspent is made up for later.
constexpr double most_credit = 0.4;
/// A `bitrate` holds to within 5% over any such window.
constexpr double window = 10;
constexpr double most_in_window = 10.47;
/// A keyframe larger than this could tip a window over, so it gets no boost beyond it.
constexpr double most_for_boost = 0.4;
/// The rest of the buffer is for parameter sets and emulation prevention.
constexpr double most_fill = 0.96;
constexpr double header_bits = 512;
/// For each macroblock, even at the last resort.
constexpr double least_keyframe_bits = 10;

/// The seconds over which a deviation is made up for.
constexpr double horizon = 1;
/// The seconds over which pictures are averaged.
constexpr double memory = 0.6;

}  // namespace

RateControl::RateControl(const Settings& settings)
    : settings_(settings), interval_(1 / settings.frame_rate.value()) {
  if (!settings.qp) rate_ = settings.bitrate ? settings.bitrate : settings.max_bitrate;
}

void RateControl::start_sequence(int macroblocks, int max_picture_bits) {
  if (rate_ && *rate_ < least_keyframe_bits * macroblocks) {
    static log::Throttle throttle;
    throttle.write(log::Level::warning,
                   fmt::format("a bitrate of {:.0f} cannot hold a keyframe of this size: use at "
                               "least {:.0f}, or scale the picture down",
                               *rate_, least_keyframe_bits * macroblocks));
  }
  max_picture_bits_ = max_picture_bits;
  macroblocks_ = macroblocks;
  inter_complexity_ = 800.0 * macroblocks;
  key_complexity_ = 1500.0 * macroblocks;
  moving_ = 0.05;
  inter_pictures_ = 0;
  base_qp_.reset();
}

Budget RateControl::plan(Duration time, bool keyframe) {
  since_keyframe_ = keyframe ? 0 : since_keyframe_ % anchor_period + 1;
  importance_ = keyframe ? Importance::keyframe : Importance::passing;
  if (settings_.qp) return budget_at(*settings_.qp - (keyframe ? constant_qp_keyframe_boost : 0));
  if (since_keyframe_ == anchor_period) importance_ = Importance::anchor;

  const bool advances = last_time_ && time > *last_time_;
  const double elapsed = advances ? to_seconds(time - *last_time_) : interval_;
  last_time_ = time;
  interval_ += (std::min(elapsed, 4 * interval_) - interval_) / 8;
  if (rate_) {
    buffered_ = std::max(buffered_ - *rate_ * elapsed, 0.0);
    debt_ = std::max(debt_ - *rate_ * elapsed, -most_credit * *rate_);
    clock_ += elapsed;
    for (; !recent_.empty() && recent_.front().time < clock_ - window + interval_ / 2;
         recent_.pop_front()) {
      recent_bits_ -= recent_.front().bits;
    }
  }

  // A still scene costs next to nothing until the QP falls, and then much, so it falls slowly.
  double qp = wanted_qp();
  if (base_qp_) qp = std::clamp(qp, *base_qp_ - 1, *base_qp_ + 2);
  if (!keyframe) base_qp_ = qp;
  double boosted = qp < last_resort_qp ? qp - boost(importance_) : qp;
  if (keyframe && rate_) {
    const auto qp_for = [&](double bits) {
      return key_halving * std::log2(key_complexity_ / bits);
    };
    if (settings_.bitrate) boosted = std::clamp(qp_for(most_for_boost * *rate_), boosted, qp);
    boosted = std::max(boosted, qp_for(0.9 * room()));
  }
  return budget_at(boosted);
}

/// Errors show less amid motion and noise, and in pictures that are seen briefly. The factors are
/// fitted so that a `quality` gives just over the PSNR of x264's `ultrafast` at the same CRF.
double RateControl::quality_qp() const {
  const double brevity = std::clamp(std::log2(0.04 / interval_), -2.0, 1.0);
  const double noise = std::clamp(std::log2(inter_complexity_ / macroblocks_) - 9.5, 0.0, 1.7);
  return settings_.quality - 6 + 11.2 * std::cbrt(moving_) + 0.25 * noise + 1.4 * brevity;
}

/// The base QP.
double RateControl::wanted_qp() const {
  const auto qp_for = [&](double seconds_ahead) {
    const double share = std::max(1 - seconds_ahead / std::max(horizon, 2 * interval_), 0.1);
    return inter_halving * std::log2(inter_complexity_ / (*rate_ * interval_ * share));
  };
  double qp = quality_qp();
  if (settings_.bitrate) {
    qp = qp_for(debt_ / *rate_ - resting_fill);
  } else if (rate_) {
    qp = std::max(qp, qp_for(buffered_ / *rate_ - capped_fill));
  }
  return std::clamp<double>(qp, least_steered_qp, last_resort_qp);
}

/// The most that this picture may take.
double RateControl::room() const {
  double bits = std::min(most_fill * *rate_ - buffered_, most_fill * max_picture_bits_);
  if (settings_.bitrate) bits = std::min(bits, most_in_window * *rate_ - recent_bits_);
  return std::max(bits - header_bits, 1.0);
}

Budget RateControl::budget_at(double qp) {
  constexpr double unlimited = std::numeric_limits<int>::max();
  qp_ = std::clamp(static_cast<int>(std::lround(qp)), 0, last_resort_qp);
  const bool limited = rate_ && qp_ < last_resort_qp;
  return {importance_, qp_, static_cast<int>(limited ? std::min(room(), unlimited) : unlimited)};
}

Budget RateControl::retry(int bits) {
  // A P picture that is this large is mostly new, and the next ones may be so too.
  const bool keyframe = importance_ == Importance::keyframe;
  const double wanted = room() * (keyframe ? 0.9 : 0.6);
  const Budget budget = budget_at(qp_ + std::max(key_halving * std::log2(bits / wanted), 1.0));
  if (!keyframe) base_qp_ = std::max<double>(*base_qp_, qp_);
  return budget;
}

void RateControl::spent(int bits, double moving) {
  if (settings_.qp) return;
  buffered_ += bits;
  debt_ += bits;
  if (settings_.bitrate) {
    recent_.push_back({clock_, bits});
    recent_bits_ += bits;
  }
  if (importance_ == Importance::keyframe) {
    key_complexity_ = bits * std::exp2(qp_ / key_halving);
    return;
  }
  inter_pictures_ = std::min(inter_pictures_ + 1, 1000);
  const double weight = std::max(1.0 / inter_pictures_, std::min(interval_ / memory, 0.25));
  inter_complexity_ += weight * (bits * std::exp2(*base_qp_ / inter_halving) - inter_complexity_);
  moving_ += weight * (moving - moving_);
}

}  // namespace cutwater::h264
