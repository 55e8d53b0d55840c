#include "stages/privacy/scene/sample_color.hpp"

#include <cmath>

namespace cutwater {

void Relighting::Sums::add(SampleColor color) {
  luma += color.luma;
  cb += color.cb;
  cr += color.cr;
  chroma_squares += color.cb * color.cb + color.cr * color.cr;
}

double Relighting::Sums::chroma_variance(double count) const {
  return (chroma_squares - (cb * cb + cr * cr) / count) / count;
}

void Relighting::add(SampleColor before, SampleColor after) {
  before_.add(before);
  after_.add(after);
  chroma_products_ += before.cb * after.cb + before.cr * after.cr;
  ++count_;
}

SampleColor Relighting::expected(SampleColor before, SampleColor seen) const {
  constexpr double noise = 4;  // As a variance.
  const int luma = static_cast<int>(std::lround(gain() * before.luma));
  const double variance = before_.chroma_variance(count_);
  if (variance < noise && after_.chroma_variance(count_) > 6 * noise) {
    return SampleColor::of(luma, seen.cb, seen.cr);
  }
  // Least squares, which tend to the gain where there is little colour to go by.
  const double covariance =
      (chroma_products_ - (before_.cb * after_.cb + before_.cr * after_.cr) / count_) / count_;
  const double saturation = (covariance + noise * gain()) / (variance + noise);
  const auto chroma = [&](int value, double Sums::* sum) {
    return std::lround(after_.*sum / count_ + saturation * (value - before_.*sum / count_));
  };
  return SampleColor::of(luma, chroma(before.cb, &Sums::cb), chroma(before.cr, &Sums::cr));
}

}  // namespace cutwater
