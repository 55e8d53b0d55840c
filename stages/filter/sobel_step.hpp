#pragma once

#include <cmath>
#include <cstdlib>

#include "core/picture/picture.hpp"
#include "stages/filter/sobel.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// The strength of an edge, rounded but not yet saturated.
template <Sobel::Norm norm>
CUTWATER_PORTABLE int edge_strength(int gx, int gy) {
  if constexpr (norm == Sobel::Norm::mean) return (std::abs(gx) + std::abs(gy) + 1) >> 1;
  if constexpr (norm == Sobel::Norm::l1) return std::abs(gx) + std::abs(gy);

  // A whole number's root below 256 is never within 1/2048 of a half, so any root will do.
  auto root = static_cast<float>(gx * gx + gy * gy);
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(root));
#else
  root = std::sqrt(root);
#endif
  return static_cast<int>(root + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
}

/// `Edges<norm>::find(from, to, context)` is the back end's work on the luma.
template <class Context, template <Sobel::Norm> class Edges>
class SobelStep final : public BasicStep<Context> {
 public:
  explicit SobelStep(const Sobel& sobel) : norm_(sobel.norm) {}

  void run(Frame& frame, Context& context) override {
    using enum Sobel::Norm;
    Picture& picture = frame.picture;
    const OwnedPlane edges = context.new_plane(picture.size());
    if (norm_ == mean) Edges<mean>::find(picture.y, edges, context);
    if (norm_ == l1) Edges<l1>::find(picture.y, edges, context);
    if (norm_ == l2) Edges<l2>::find(picture.y, edges, context);

    if (grey_.size() != picture.cb.size()) {
      grey_ = context.upload(neutral_chroma_plane(picture.size()));
    }
    picture.y = edges;
    picture.cb = picture.cr = grey_;
    picture.color.full_range = true;
  }

 private:
  Sobel::Norm norm_;
  OwnedPlane grey_;  ///< Every frame's chroma.
};

}  // namespace cutwater
