#include "output/encode/jpeg/nvjpeg.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gpu/processor.hpp"
#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory.hpp"
#include "output/encode/encoder_probe.hpp"
#include "tests/output/jpeg_checks.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

Picture on_device(const Picture& picture) {
  gpu::use_device(0);
  BufferPool pool(gpu::device_allocator(0));
  const gpu::Stream stream(0);
  Picture copy = gpu::copy_picture(picture, pool, Memory::device, stream.get());
  stream.synchronize();
  return copy;
}

class GpuEncoders : public testing::Test {
 protected:
  void SetUp() override {
    const gpu::Inventory inventory = gpu::find_devices();
    if (inventory.devices.empty()) GTEST_SKIP() << "no GPU: " << inventory.why_none;
  }
};

class Nvjpeg : public GpuEncoders {
 protected:
  void SetUp() override {
    GpuEncoders::SetUp();
    if (IsSkipped()) return;
    if (const auto problem = output::nvjpeg_problem()) GTEST_SKIP() << "no nvJPEG: " << *problem;
  }
};

TEST_F(Nvjpeg, KeepsColoursAndSizes) {
  const auto encoder = output::JpegEncoder::open(0);
  EXPECT_STREQ(encoder->name(), "nvjpeg");
  check_jpeg_encoder(*encoder, on_device);
}

TEST_F(Nvjpeg, AHostPictureGivesTheSameFile) {
  const auto encoder = output::JpegEncoder::open(0);
  const Picture picture = noise_picture({330, 250}, 1);
  EXPECT_TRUE(encoder->encode(picture, {}) == encoder->encode(on_device(picture), {}));
}

TEST_F(Nvjpeg, ManyEncodersAtOnceEachGetTheirOwnPicture) {
  constexpr int cameras = 16;
  const auto encode = [](int camera) {
    return output::JpegEncoder::open(0)->encode(noise_picture({64 + 40 * camera, 250}, camera),
                                                {.quality = 50 + camera});
  };
  const auto keeps_the_engines = output::JpegEncoder::open(0);
  std::vector<std::string> alone(cameras);
  for (int camera = 0; camera < cameras; ++camera) alone[camera] = encode(camera);
  std::vector<std::jthread> threads(cameras);
  for (int camera = 0; camera < cameras; ++camera) {
    threads[camera] = std::jthread([&, camera] {
      for (int i = 0; i < 20; ++i) EXPECT_TRUE(encode(camera) == alone[camera]) << camera;
    });
  }
}

TEST_F(Nvjpeg, ServesRtspWithoutADownload) {
  output::RtspServer server({.port = 0});
  OutputRig camera("[rtsp: {codec: mjpeg}]", &server, 0);
  camera.play([picture = on_device(flat_picture({1920, 1080}, 126))](int) { return picture; });
  const Player player(server.url("lobby"), {"-rtsp_transport", "tcp"});
  ASSERT_TRUE(player.shows(128)) << player.process.errors() << camera.status().error;
  EXPECT_TRUE(camera.outputs->wanted()(View::picture, Memory::device));
  EXPECT_FALSE(camera.wants());
  EXPECT_EQ(camera.status().encoder, "nvjpeg");
  camera.go_down();
  EXPECT_TRUE(player.shows(14));
  EXPECT_EQ(player.process.errors(), "");
}

TEST_F(GpuEncoders, AutoTakesNvencWhereItOpensAndElseTheBuiltinEncoder) {
  const bool has_nvenc = !output::probe_encoders(0).at(0).problem;
  const TempFolder folder;
  OutputRig camera("[record: {dir: " + folder.path().string() + "}]", nullptr, 0);
  camera.send(10, [](int) { return flat_picture({640, 360}, 100); });
  EXPECT_EQ(camera.status().encoder, has_nvenc ? "nvenc" : "builtin");
  camera.close();
  EXPECT_EQ(camera.tally.last_error(), "");
  EXPECT_EQ(levels_in(files_in(folder.path()).at(0)).size(), 10);
}

}  // namespace
}  // namespace cutwater::test
