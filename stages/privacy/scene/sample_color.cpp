#include "stages/privacy/scene/sample_color.hpp"

#include <cmath>

namespace cutwater {

void Relighting::add(SampleColor before, SampleColor after) {
  before_ = {before_.luma + before.luma, before_.cb + before.cb, before_.cr + before.cr};
  after_ = {after_.luma + after.luma, after_.cb + after.cb, after_.cr + after.cr};
  squares_ += before.cb * before.cb + before.cr * before.cr;
  products_ += before.cb * after.cb + before.cr * after.cr;
  ++count_;
}

SampleColor Relighting::operator()(SampleColor before) const {
  const double gain = after_.luma / before_.luma;
  const double variance = squares_ - (before_.cb * before_.cb + before_.cr * before_.cr) / count_;
  const double covariance = products_ - (before_.cb * after_.cb + before_.cr * after_.cr) / count_;
  // Least squares, which tend to the gain where there is little colour to go by.
  const double prior = 4 * count_;
  const double saturation = (covariance + prior * gain) / (variance + prior);
  const auto chroma = [&](int value, double Sums::* sum) {
    return std::lround(after_.*sum / count_ + saturation * (value - before_.*sum / count_));
  };
  return SampleColor::of(std::lround(gain * before.luma), chroma(before.cb, &Sums::cb),
                         chroma(before.cr, &Sums::cr));
}

}  // namespace cutwater
