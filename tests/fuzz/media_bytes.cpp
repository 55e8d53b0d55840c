// The bytes that cutwater itself looks at in an MJPEG stream, in a frame, and in a file.

#include "ingest/decode/nal.hpp"
#include "ingest/demux/file_checks.hpp"
#include "ingest/demux/mjpeg_stream.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  ingest::JpegSplitter splitter;
  std::size_t found = 0;
  for (std::size_t at = 0; at < input.size(); at += 37) {
    splitter.feed(input.substr(at, 37));
    while (const auto image = splitter.next()) {
      require(image->starts_with("\xff\xd8"));
      found += image->size();
    }
  }
  require(found <= input.size());

  for (const CodecId codec : {CodecId::h264, CodecId::hevc}) {
    for (const int length_size : {0, 1, 4}) {
      require(ingest::PictureRole::of({codec, input, length_size}).recovery_frames.value_or(0) >=
              0);
    }
  }

  require(ingest::find_embedded_mp4(input).value_or(0) <= std::ssize(input));
  ingest::ends_with_last_ogg_page(input);
  try {
    ingest::reject_known_format(input);
  } catch (const Error& error) {
    require(*error.what() != '\0');
  }
}
