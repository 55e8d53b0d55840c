#pragma once

#include <string_view>

#include "stages/common/plane_choice.hpp"
#include "stages/restore/solver/stopping.hpp"
#include "stages/stage.hpp"

namespace cutwater {

/// Perona-Malik denoising: lets each plane diffuse, but hardly across its edges.
struct Diffuse {
  static constexpr std::string_view name = "diffuse";

  enum class Integrator { explicit_steps, implicit_steps };

  /// In samples squared, above 0 and up to 200. Flat parts blur by a sigma of sqrt(2 time).
  double time = 2;
  /// The gradient, in levels a sample, at which the conductance has halved; 0.01 to 10^6.
  double edge = 5;
  Integrator integrator = Integrator::explicit_steps;
  PlaneChoice planes = PlaneChoice::all;
  /// For each implicit step.
  solver::Stopping stopping;

  static Diffuse read(const Setting& setting);
  StageProperties properties() const;
  static void link(const StagePosition& /*position*/) {}
  bool operator==(const Diffuse&) const = default;
};

}  // namespace cutwater
