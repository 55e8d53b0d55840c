#include "stages/restore/diffuse.hpp"

#include <cmath>

#include "core/settings/setting.hpp"

namespace cutwater {

StageProperties Diffuse::properties() const {
  // One implicit step spreads furthest: by exp(-d / sqrt(time)) / 2 at a distance d, which is under
  // half a level beyond d = 6 sqrt(time). The conductances look two samples further.
  const int samples = static_cast<int>(std::ceil(6 * std::sqrt(time))) + 2;
  return {.reach = filter_reach({2 * samples + 1, 1}, planes), .memory_depends_on_settings = true};
}

Diffuse Diffuse::read(const Setting& setting) {
  setting.allow_keys({"time", "edge", "integrator", "planes", "tolerance", "max_iterations"});
  Diffuse diffuse{.planes = read_plane_choice(setting),
                  .stopping = solver::Stopping::read(setting)};
  if (const auto time = setting.find("time")) {
    diffuse.time = time->number(0, 200);
    if (diffuse.time == 0) time->fail("must be above 0; leave the stage out to change nothing");
  }
  if (const auto edge = setting.find("edge")) diffuse.edge = edge->number(0.01, 1e6);
  if (const auto integrator = setting.find("integrator")) {
    diffuse.integrator = integrator->choice<Integrator>(
        {{"explicit", Integrator::explicit_steps}, {"implicit", Integrator::implicit_steps}});
  }
  return diffuse;
}

}  // namespace cutwater
