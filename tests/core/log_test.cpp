#include "core/base/log.hpp"

#include <array>
#include <sstream>
#include <thread>

#include <gtest/gtest.h>
#include <unistd.h>

#include "core/base/file.hpp"

namespace cutwater::test {
namespace {

TEST(Log, DropsAndCountsWhatNobodyReadsAndSaysSoLater) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor reading(ends[0]);
  const Descriptor original(dup(STDERR_FILENO));
  dup2(Descriptor(ends[1]).get(), STDERR_FILENO);

  constexpr std::size_t messages = 3000;
  std::string text;
  std::jthread reader;
  {
    const log::BackgroundWriter writer;
    for (std::size_t i = 0; i < messages; ++i) log::info("{:1000}", i);
    reader = std::jthread([&] {
      std::array<char, 1 << 16> buffer{};
      for (ssize_t size = 0; (size = read(reading.get(), buffer.data(), buffer.size())) > 0;) {
        text.append(buffer.data(), size);
      }
    });
    log::flush();
  }
  dup2(original.get(), STDERR_FILENO);
  reader.join();

  std::size_t written = 0;
  std::size_t reported = 0;
  std::istringstream lines(text);
  for (std::string time, level, rest; lines >> time >> level && std::getline(lines, rest);) {
    if (level == "info:") ++written;
    if (rest.ends_with(" log messages were dropped, since nothing read them"))
      reported += std::stoul(rest);
  }
  EXPECT_GT(reported, 0);
  EXPECT_EQ(reported, log::dropped_messages());
  EXPECT_EQ(written + reported, messages);
}

}  // namespace
}  // namespace cutwater::test
