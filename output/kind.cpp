#include "output/kind.hpp"

#include "core/settings/values.hpp"

namespace cutwater::output {
namespace {

constexpr std::int64_t min_bitrate = 10'000;
constexpr std::int64_t max_bitrate = 800'000'000;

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
  own_keys.insert(own_keys.end(), {"name", "view", "codec", "encoder", "bitrate"});
  setting.allow_keys(own_keys);
  encoding = {.view = read_view(setting, has_mask)};
  if (const auto codec = setting.find("codec")) {
    encoding.codec = codec->choice<CodecId>({{"h264", CodecId::h264}, {"mjpeg", CodecId::mjpeg}});
  }
  if (const auto encoder = setting.find("encoder")) {
    encoding.encoder = encoder->choice<EncoderChoice>({{"auto", EncoderChoice::automatic},
                                                       {"nvenc", EncoderChoice::nvenc},
                                                       {"software", EncoderChoice::software}});
    if (encoding.encoder == EncoderChoice::nvenc && encoding.codec == CodecId::mjpeg) {
      encoder->fail("NVENC does not encode MJPEG; with auto, nvJPEG does that on the GPU");
    }
  }
  if (const auto bitrate = setting.find("bitrate")) {
    encoding.bitrate = read_bitrate(*bitrate);
    if (encoding.bitrate < min_bitrate || encoding.bitrate > max_bitrate) {
      bitrate->fail("must be from 10k to 800M bits a second");
    }
  }
}

}  // namespace cutwater::output
