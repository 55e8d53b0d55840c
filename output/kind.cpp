#include "output/kind.hpp"

namespace cutwater::output {
namespace {

View read_view(const Setting& setting, bool has_mask) {
  const auto value = setting.find("view");
  if (!value) return View::picture;
  const auto view = value->choice<View>({{"picture", View::picture}, {"mask", View::mask}});
  if (view == View::mask && !has_mask) value->fail("there is no mask without a graphcut stage");
  return view;
}

}  // namespace

void OutputEntry::read_raw_encoding(std::vector<std::string_view> own_keys) {
  own_keys.insert(own_keys.end(), {"name", "view"});
  setting.allow_keys(own_keys);
  encoding = {.view = read_view(setting, has_mask), .codec = CodecId::raw};
}

void OutputEntry::read_encoding(std::vector<std::string_view> own_keys) {
  own_keys.insert(own_keys.end(),
                  {"name", "view", "codec", "encoder", "bitrate", "qp", "keyframe_interval"});
  setting.allow_keys(own_keys);
  encoding = {.view = read_view(setting, has_mask)};
  if (const auto codec = setting.find("codec")) {
    encoding.codec = codec->choice<CodecId>({{"h264", CodecId::h264}, {"mjpeg", CodecId::mjpeg}});
  }
  const EncoderSettings written{setting.find("encoder"), setting.find("bitrate"),
                                setting.find("qp"), setting.find("keyframe_interval")};
  written.apply_to(encoding);
}

}  // namespace cutwater::output
