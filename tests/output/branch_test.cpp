// An output's own `stages` and `max_fps`.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/settings/setting.hpp"
#include "cpu/processor.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

/// The CPU, with a count of the frames that enter each channel.
class CountingProcessor final : public Processor {
 public:
  std::string name() const override { return cpu_->name(); }
  std::optional<int> cuda_device() const override { return std::nullopt; }
  Allocator host_allocator() const override { return cpu_->host_allocator(); }
  Duration busy_for() const override { return cpu_->busy_for(); }
  std::optional<std::string> fatal_error() const override { return std::nullopt; }

  std::unique_ptr<Channel> open(const Stages& stages, WhenFull when_full,
                                ResultSink& sink) override {
    auto channel = std::make_unique<Counted>();
    channel->inner = cpu_->open(stages, when_full, sink);
    channels_.push_back(channel.get());
    return channel;
  }

  void flush() const {
    for (Counted* channel : channels_) channel->flush();
  }

  std::vector<int> frames() const {
    std::vector<int> counts(channels_.size());
    std::ranges::transform(channels_, counts.begin(), &Counted::frames);
    return counts;
  }

 private:
  struct Counted final : Channel {
    void submit(Frame frame) override {
      ++frames;
      inner->submit(std::move(frame));
    }
    void flush() override { inner->flush(); }
    void set_stages(const Stages& stages) override { inner->set_stages(stages); }
    std::size_t waiting() const override { return inner->waiting(); }

    std::unique_ptr<Channel> inner;
    int frames = 0;
  };

  const std::unique_ptr<Processor> cpu_ = cpu::make_processor();
  std::vector<Counted*> channels_;
};

class Branches : public testing::Test {
 protected:
  std::string record(const std::string& name, const std::string& settings) const {
    return fmt::format("record: {{name: {}, dir: '{}', {}}}", name, (folder / name).string(),
                       settings);
  }

  void open(std::initializer_list<std::string> items) {
    std::string yaml;
    for (const std::string& item : items) yaml += "- " + item + '\n';
    outputs.emplace("lobby",
                    output::OutputsReader().read(Setting::parse(yaml, "test"), lobby_with()),
                    output::OutputDevice{.processor = &processor}, nullptr, tally);
  }

  /// Fewer than an encoder may fall behind by.
  void send_15_frames() {
    for (int index = 0; index < 15; ++index) {
      Result result = result_of(OutputRig::numbered(index), index);
      if (outputs->wanted().frame)
        result.frame = Frame{.picture = OutputRig::numbered(index),
                             .timing = result.timing,
                             .mask = Mask{flat_picture(small, 0).y, &trusted}};
      outputs->on_result(result);
      processor.flush();
    }
  }

  std::filesystem::path file_of(const std::string& name) const {
    return files_in(folder / name).at(0);
  }

  const MaskState trusted{.trusted = 1};
  TempFolder folder;
  CountingProcessor processor;
  Tally tally;
  std::optional<output::CameraOutputs> outputs;
};

TEST_F(Branches, ThatAgreeShareTheirStagesAndRunThemOnlyAtTheirOwnRate) {
  const std::string halved = "stages: [scale: {width: 80}]";
  open({record("a", halved), record("b", halved), record("c", halved + ", qp: 30"),
        record("slow", halved + ", max_fps: 5"), "hls: {stages: [median]}"});
  send_15_frames();
  EXPECT_THAT(processor.frames(), ElementsAre(15, 3, 0));
  ASSERT_TRUE(wait_until([&] { return tally.sent == 3 * 15 + 3; }));
  outputs.reset();
  EXPECT_EQ(tally.encoded, 2 * 15 + 3);
  EXPECT_THAT(levels_in(file_of("slow")), SizeIs(3));
  EXPECT_EQ(stream_of(file_of("slow"), "width"), "80");
}

TEST_F(Branches, OneThatHidesPeopleSeesEveryFrameThoughNobodyWatches) {
  open({"hls: {stages: [redact: {find_people: false}], max_fps: 5}"});
  send_15_frames();
  EXPECT_THAT(processor.frames(), ElementsAre(15));
  EXPECT_EQ(tally.encoded, 0);
  EXPECT_EQ(tally.last_error(), "");
}

TEST_F(Branches, OneThatFailsCostsTheOthersNoFrame) {
  open({record("broken", "stages: [scale: {width: 1, height: 1}]"), record("plain", ""),
        record("small", "stages: [scale: {width: 80}]")});
  send_15_frames();
  ASSERT_TRUE(wait_until([&] { return tally.sent == 2 * 15; }));
  const auto status = outputs->status();
  EXPECT_THAT(status.at(0).error, testing::HasSubstr("2x2"));
  EXPECT_EQ(status.at(1).error + status.at(2).error, "");
  outputs.reset();
  EXPECT_THAT(files_in(folder / "broken"), testing::IsEmpty());
  for (const char* name : {"plain", "small"}) EXPECT_THAT(levels_in(file_of(name)), SizeIs(15));
}

}  // namespace
}  // namespace cutwater::test
