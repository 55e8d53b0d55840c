#pragma once

#include "stages/segment/motion/state.hpp"

/// Learns the few colours that a cell keeps returning to, such as a screen's or a flashing light's.
/// The mask is not consulted, so they are learned under the mask too.
namespace cutwater::motion {

/// From 0 to 16, how firmly a cell has learned `color` as a recurring one.
constexpr int familiarity(const RecurringColors& colors, CellColor color, int tolerance) {
  const auto score = [&](RecurringColor known) {
    return distance(known.color, color) <= tolerance ? known.score : 0;
  };
  const int best = larger(score(colors.first), larger(score(colors.second), score(colors.third)));
  return clamp((best - recurring_threshold) >> 1, 0, 16);
}

/// A stretch of time for which a cell has kept one colour other than its background.
struct ColorDwell {
  bool ended;  ///< Whether the cell jumped to a very different colour in this frame.
  CellColor color;
  int duration_ms;
};

/// Takes `decay` from every score, and credits the `dwell` to its colour if it has ended.
constexpr RecurringColors remember(const RecurringColors& colors, ColorDwell dwell, int tolerance,
                                   int decay) {
  const auto matches = [&](RecurringColor known) {
    return (known.score > 0) & (distance(known.color, dwell.color) <= tolerance);
  };
  const bool novel =
      dwell.ended & !(matches(colors.first) | matches(colors.second) | matches(colors.third));
  const int credit = return_score + smaller(dwell.duration_ms >> 6, most_dwell_score);
  const auto update = [&](RecurringColor known, bool weakest) {
    // Every new colour lowers the scores of the others, so passing traffic is never learned.
    const int loss = decay + choose(novel, known.score * novelty_loss >> 4, 0);
    const int score = clamp(known.score - loss + choose(dwell.ended & matches(known), credit, 0), 0,
                            most_recurring_score);
    const bool replaced = novel & weakest & (score <= 2 * credit);
    return RecurringColor{choose(replaced, dwell.color, known.color),
                          choose(replaced, credit, score)};
  };
  const int first = colors.first.score, second = colors.second.score, third = colors.third.score;
  return {update(colors.first, first <= smaller(second, third)),
          update(colors.second, (second < first) & (second <= third)),
          update(colors.third, third < smaller(first, second))};
}

}  // namespace cutwater::motion
