#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingest/decoding.hpp"
#include "ingest/source_settings.hpp"

namespace cutwater::ingest {

/// Connects and decodes a few frames, as a LiveSource would. Throws an Error that says why it
/// cannot; like a LiveSource's, that names no URL.
StreamInfo probe(const SourceSettings& settings, const DecodeTarget& target);

struct DecoderSupport {
  std::string codec;    ///< `h264`, `hevc` or `mjpeg`.
  std::string decoder;  ///< `nvdec` or `software`.
  std::string problem;  ///< Empty if it works.
};

/// Decodes a sample of each camera codec: on that GPU's NVDEC or, given none, in software.
std::vector<DecoderSupport> try_decoders(std::optional<int> cuda_device);

}  // namespace cutwater::ingest
