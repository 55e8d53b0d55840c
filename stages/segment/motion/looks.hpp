#pragma once

#include "stages/segment/motion/state.hpp"

/// Learns the few looks that a place keeps returning to, such as a screen's or a flashing light's.
/// The mask has no say in it, so they are learned under the mask too.
namespace cutwater::motion {

/// From 0 to 16, how well a cell knows `color` as one of its looks.
constexpr int familiarity(const Looks& looks, CellColor color, int tolerance) {
  const auto score = [&](Looks::Look look) {
    return distance(look.color, color) <= tolerance ? look.score : 0;
  };
  const int best = larger(score(looks.first), larger(score(looks.second), score(looks.third)));
  return clamp((best - look_threshold) >> 1, 0, 16);
}

/// A stretch of time for which a cell has kept one colour other than its background.
struct Visit {
  bool ended;  ///< With this frame, by a jump to quite another colour.
  CellColor color;
  int duration_ms;
};

/// Takes `decay` from every score, and counts a visit if one has ended.
constexpr Looks remember(const Looks& looks, Visit visit, int tolerance, int decay) {
  const auto matches = [&](Looks::Look look) {
    return (look.score > 0) & (distance(look.color, visit.color) <= tolerance);
  };
  const bool novel =
      visit.ended & !(matches(looks.first) | matches(looks.second) | matches(looks.third));
  const int credit = look_step + smaller(visit.duration_ms >> 6, most_look_dwell);
  const auto update = [&](Looks::Look look, bool weakest) {
    // Traffic brings ever new colours, so none of them gets far.
    const int loss = decay + choose(novel, look.score * novelty_loss >> 4, 0);
    const int score = clamp(look.score - loss + choose(visit.ended & matches(look), credit, 0), 0,
                            most_look_score);
    const bool replaced = novel & weakest & (score <= 2 * credit);
    return Looks::Look{choose(replaced, visit.color, look.color), choose(replaced, credit, score)};
  };
  const int first = looks.first.score, second = looks.second.score, third = looks.third.score;
  return {update(looks.first, first <= smaller(second, third)),
          update(looks.second, (second < first) & (second <= third)),
          update(looks.third, third < smaller(first, second))};
}

}  // namespace cutwater::motion
