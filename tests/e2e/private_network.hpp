#pragma once

#include <functional>

namespace cutwater::test {

/// Runs the current test again in namespaces of its own, and `body` only there. They have no
/// network but loopback, and ask 127.0.0.1 for names, so a misread URL can reach nobody. The test
/// is skipped on a system that allows no namespaces.
void in_private_network(const std::function<void()>& body);

}  // namespace cutwater::test
