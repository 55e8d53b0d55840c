#include "stages/segment/graphcut.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/settings/values.hpp"
#include "stages/common/rgb_image.hpp"
#include "stages/cut_graph.hpp"
#include "stages/segment/strokes/image.hpp"

namespace cutwater {
namespace {

using namespace std::chrono_literals;
using Model = Graphcut::Model;

Duration read_absorb_after(const Setting& setting) {
  const std::string text = setting.text();
  if (text == "never") return Duration::max();
  if (text.find_first_of("0123456789") == std::string::npos) {
    setting.fail("`absorb_after` is a duration, such as `90s`, or `never`");
  }
  return read_duration(setting, 1ms, 24h * 7);
}

template <class Image>
SharedImage<Image> read_image(const Setting& setting) {
  const std::filesystem::path file = setting.path();
  try {
    return {std::make_shared<const Image>(Image::load(file))};
  } catch (const UsageError& error) {
    setting.fail(error.what());
  }
}

/// A setting that the chosen model would ignore most likely means that `model` was forgotten.
void refuse_unless(bool chosen, const Setting& setting, std::string_view key,
                   std::string_view model) {
  const auto value = setting.find(key);
  if (value && !chosen) value->fail(fmt::format("`{}` needs `model: {}`", key, model));
}

}  // namespace

template <class Image>
bool SharedImage<Image>::operator==(const SharedImage& other) const {
  return image && other.image ? *image == *other.image : image == other.image;
}

template struct SharedImage<StrokeImage>;
template struct SharedImage<RgbImage>;

Graphcut Graphcut::read(const Setting& setting) {
  setting.allow_keys({"model", "smoothness", "contrast", "ignore", "absorb_after", "background",
                      "level", "strokes"});
  Graphcut stage;
  if (const auto value = setting.find("model")) {
    stage.model = value->choice<Model>(
        {{"motion", Model::motion}, {"threshold", Model::threshold}, {"strokes", Model::strokes}});
  }
  refuse_unless(stage.model == Model::motion, setting, "absorb_after", "motion");
  refuse_unless(stage.model == Model::motion, setting, "background", "motion");
  refuse_unless(stage.model == Model::threshold, setting, "level", "threshold");
  refuse_unless(stage.model == Model::strokes, setting, "strokes", "strokes");

  if (stage.model == Model::threshold) {
    stage.level = setting.require("level").integer(0, 255);
    stage.smoothness = 20;
  } else if (stage.model == Model::strokes) {
    stage.strokes = read_image<StrokeImage>(setting.require("strokes"));
    stage.smoothness = 200;
  }
  if (const auto value = setting.find("absorb_after"))
    stage.absorb_after = read_absorb_after(*value);
  if (const auto value = setting.find("background"))
    stage.background = read_image<RgbImage>(*value);
  if (const auto value = setting.find("smoothness")) {
    stage.smoothness = value->integer(0, max_pair_cost);
  }
  if (const auto value = setting.find("contrast")) stage.contrast = value->flag();
  if (const auto value = setting.find("ignore")) stage.ignore = read_polygons(*value);
  return stage;
}

void Graphcut::link(const StagePosition& position) {
  // Masks and events must not reveal what happens in hidden polygons, whichever stage comes first.
  if (const auto hidden = hidden_polygons(position.all()); !hidden.empty()) {
    ignore.insert(ignore.end(), hidden.begin(), hidden.end());
    ignores_redacted = true;
  }
  if (model != Model::motion) return;
  const auto users = position.mask_users();
  guards_scene = std::ranges::any_of(users, &StageProperties::hides_foreground);
  find_people = std::ranges::any_of(users, &StageProperties::finds_people);
  // Someone who stands still would otherwise join the background, and be shown.
  if (guards_scene && !absorb_after) absorb_after = Duration::max();
  keep_empty_scene = std::ranges::any_of(users, &StageProperties::needs_empty_scene);
}

}  // namespace cutwater
