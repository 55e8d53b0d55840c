#include "tests/e2e/private_network.hpp"

#include <cstdlib>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/subprocess.hpp"

namespace cutwater::test {
namespace {

constexpr const char* marker = "CUTWATER_TEST_IN_PRIVATE_NETWORK";

/// Runs its arguments. The socket of a name cache would lead out of the namespace.
constexpr const char* set_up = R"(
PATH=$PATH:/usr/sbin
ip link set lo up
for file in resolv.conf nsswitch.conf; do
  if [ -e /etc/$file ]; then mount --bind "$0/$file" /etc/$file; fi
done
if [ -d /run/nscd ]; then mount -t tmpfs none /run/nscd; fi
exec "$@")";

}  // namespace

void in_private_network(const std::function<void()>& body) {
  if (std::getenv(marker) != nullptr) return body();

  const TempFolder etc;
  etc.write("resolv.conf", "nameserver 127.0.0.1\noptions timeout:30 attempts:5\n");
  etc.write("nsswitch.conf", "hosts: files dns\n");
  const auto isolated = [&](Command command) {
    command.insert(command.begin(), {"unshare", "--map-root-user", "--net", "--mount", "sh", "-ec",
                                     set_up, etc.path()});
    return run(command, {.environment = {fmt::format("{}=1", marker)}}, 8 * patience);
  };
  if (const Finished trial = isolated({"true"}); trial.status != 0) {
    GTEST_SKIP() << "no private network: " << trial.errors;
  }
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const Finished copy =
      isolated({std::filesystem::read_symlink("/proc/self/exe"),
                fmt::format("--gtest_filter={}.{}", test.test_suite_name(), test.name())});
  EXPECT_EQ(copy.status, 0) << copy.output << copy.errors;
}

}  // namespace cutwater::test
