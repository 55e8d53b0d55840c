#pragma once

namespace cutwater {
class Setting;
}

namespace cutwater::solver {

/// When an iterative solve ends.
struct Stopping {
  /// It has converged once its estimate of the worst sample's error is at most this many levels;
  /// above 0 and up to 10.
  double tolerance = 0.1;
  /// It gives up after this many, 1 to 1000, which bounds the time that other cameras wait for it.
  int max_iterations = 200;

  /// Reads the `tolerance` and `max_iterations` keys of a stage's settings.
  static Stopping read(const Setting& stage);
  bool operator==(const Stopping&) const = default;
};

}  // namespace cutwater::solver
