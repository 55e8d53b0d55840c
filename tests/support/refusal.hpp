#pragma once

#include <string>

#include "core/base/error.hpp"

namespace cutwater::test {

/// The message of the UsageError that `action` throws.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace cutwater::test
