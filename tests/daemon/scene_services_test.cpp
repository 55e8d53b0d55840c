#include "daemon/run/scene_services.hpp"

#include <gtest/gtest.h>

#include "stages/privacy/scene/store.hpp"

namespace cutwater::daemon {
namespace {

Config sharing_one_source(const std::string& cameras) {
  return read_config(Setting::parse(
      "defaults: {source: a.mp4, stages: [graphcut, redact: {find_people: false}]}\ncameras: " +
          cameras,
      "config"));
}

TEST(SceneServices, ACameraKeepsItsCoverWhenAnotherOfItsSourceIsRemoved) {
  SceneServices scenes;
  const Config both = sharing_one_source("{a: {}, b: {}}");
  scenes.adopt(both);
  const auto cover_of_b = std::make_shared<const Thumbnail>();
  scenes.for_camera(both.cameras[0]).saved_scene->keep_cover({});
  scenes.for_camera(both.cameras[1]).saved_scene->keep_cover({cover_of_b, {}});

  const Config only_b = sharing_one_source("{b: {}}");
  scenes.adopt(only_b);
  EXPECT_EQ(scenes.for_camera(only_b.cameras[0]).saved_scene->last_cover().value().thumbnail,
            cover_of_b);
}

}  // namespace
}  // namespace cutwater::daemon
