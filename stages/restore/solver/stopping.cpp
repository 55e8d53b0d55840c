#include "stages/restore/solver/stopping.hpp"

#include "core/settings/setting.hpp"

namespace cutwater::solver {

Stopping Stopping::read(const Setting& stage) {
  Stopping stopping;
  if (const auto tolerance = stage.find("tolerance")) {
    stopping.tolerance = tolerance->number(0, 10);
    if (stopping.tolerance == 0) tolerance->fail("must be above 0, which no solve would reach");
  }
  if (const auto limit = stage.find("max_iterations")) {
    stopping.max_iterations = limit->integer(1, 1000);
  }
  return stopping;
}

}  // namespace cutwater::solver
