#include "output/encode/h264/rate_control.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cutwater::h264 {
namespace {

constexpr int keyframe_qp_offset = 3;
constexpr double least_steered_qp = 4;

/// The steps of QP that halve a picture's bits.
constexpr double inter_halving = 5;
constexpr double key_halving = 7.5;

/// With a `bitrate`, in seconds of it. The debt stays within a span of less than half a second, so
/// any ten seconds are within 5%. It rests near the bottom, which leaves room for a keyframe.
constexpr double least_debt = -0.19;
constexpr double resting_debt = -0.13;
constexpr double most_debt = 0.28;

/// A cap starts to bind when the buffer is this full.
constexpr double resting_fill = 0.3;
/// The rest of the buffer is for parameter sets and emulation prevention.
constexpr double most_fill = 0.96;
constexpr double header_bits = 512;

/// The seconds over which a deviation is made up for.
constexpr double horizon = 0.8;

}  // namespace

RateControl::RateControl(const Settings& settings)
    : settings_(settings), interval_(1 / settings.frame_rate.value()) {
  if (!settings.qp) rate_ = settings.bitrate ? settings.bitrate : settings.max_bitrate;
}

void RateControl::start_sequence(int macroblocks) {
  macroblocks_ = macroblocks;
  inter_complexity_ = 500.0 * macroblocks;
  key_complexity_ = 1500.0 * macroblocks;
  inter_pictures_ = 0;
  inter_qp_.reset();
}

Budget RateControl::plan(Duration time, bool keyframe) {
  keyframe_ = keyframe;
  if (settings_.qp) return budget_at(*settings_.qp - (keyframe ? keyframe_qp_offset : 0));

  const bool advances = last_time_ && time > *last_time_;
  const double elapsed = advances ? to_seconds(time - *last_time_) : interval_;
  last_time_ = time;
  interval_ += (std::min(elapsed, 4 * interval_) - interval_) / 8;
  if (rate_) {
    buffered_ = std::max(buffered_ - *rate_ * elapsed, 0.0);
    debt_ = std::max(debt_ - *rate_ * elapsed, *rate_ * (least_debt - interval_));
  }

  // A still scene costs next to nothing until the QP falls, and then much, so it falls slowly.
  double qp = wanted_qp();
  if (inter_qp_) qp = std::clamp(qp, *inter_qp_ - 1, *inter_qp_ + 3);
  if (!keyframe) {
    inter_qp_ = qp;
    return budget_at(qp);
  }
  qp -= keyframe_qp_offset;
  if (rate_) qp = std::max(qp, key_halving * std::log2(key_complexity_ / (0.85 * room())));
  return budget_at(qp);
}

/// The QP for a P picture.
double RateControl::wanted_qp() const {
  const auto qp_for = [&](double seconds_ahead) {
    const double share = std::max(1 - seconds_ahead / std::max(horizon, 2 * interval_), 0.1);
    return inter_halving * std::log2(inter_complexity_ / (*rate_ * interval_ * share));
  };
  double qp = settings_.quality;
  if (settings_.bitrate) {
    qp = qp_for(debt_ / *rate_ + interval_ - resting_debt);
  } else if (rate_) {
    qp = std::max(qp, qp_for(buffered_ / *rate_ - resting_fill));
  }
  return std::clamp<double>(qp, least_steered_qp, last_resort_qp);
}

/// The most that this picture may take.
double RateControl::room() const {
  double bits = most_fill * *rate_ - buffered_;
  if (settings_.bitrate) bits = std::min(bits, most_debt * *rate_ - debt_);
  return std::max(bits - header_bits, 1.0);
}

Budget RateControl::budget_at(double qp) {
  constexpr double unlimited = std::numeric_limits<int>::max();
  qp_ = std::clamp(static_cast<int>(std::lround(qp)), 0, last_resort_qp);
  const bool limited = rate_ && qp_ < last_resort_qp;
  return {qp_, static_cast<int>(limited ? std::min(room(), unlimited) : unlimited)};
}

Budget RateControl::retry(int bits) {
  // A P picture that is this large is mostly new, and the next ones may be so too.
  const double wanted = room() * (keyframe_ ? 0.9 : 0.6);
  const Budget budget = budget_at(qp_ + std::max(key_halving * std::log2(bits / wanted), 1.0));
  if (!keyframe_) inter_qp_ = qp_;
  return budget;
}

void RateControl::spent(int bits) {
  buffered_ += bits;
  debt_ += bits;
  if (keyframe_) {
    key_complexity_ = bits * std::exp2(qp_ / key_halving);
    return;
  }
  const double weight = std::max(1.0 / ++inter_pictures_, std::min(interval_ / 0.3, 0.5));
  inter_complexity_ += weight * (bits * std::exp2(qp_ / inter_halving) - inter_complexity_);
}

}  // namespace cutwater::h264
