#include "core/net/login.hpp"

#include <thread>

#include <gtest/gtest.h>

namespace cutwater {
namespace {

TEST(LoginThrottle, HoldsBackEveryAnswerToAnAddressThatIsGuessing) {
  LoginThrottle throttle;
  const auto is_held = [&](const char* address, bool right) {
    const auto answer = throttle.answer_at(address, right);
    return answer > Clock::now();
  };
  EXPECT_FALSE(is_held("127.0.0.1", true));
  for (int i = 0; i < 100; ++i) throttle.answer_at("127.0.0.1", false);
  EXPECT_FALSE(is_held("127.0.0.2", true));

  const auto lifted = throttle.answer_at("127.0.0.1", false);
  EXPECT_GE(throttle.answer_at("127.0.0.1", true), lifted);
  EXPECT_LE(lifted, Clock::now() + LoginThrottle::delay) << "delays must not add up";
  std::this_thread::sleep_until(lifted);
  EXPECT_FALSE(is_held("127.0.0.1", true));
}

}  // namespace
}  // namespace cutwater
