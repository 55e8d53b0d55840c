#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "output/encode/encoding.hpp"

/// What a kind of output, such as `rtsp` or `record`, has to provide.
namespace cutwater::output {

class Sink;
struct SinkContext;

/// One item of a camera's `outputs`, while its kind reads it.
struct OutputEntry {
  /// Reads the keys that all encoded outputs have into `encoding`, and refuses any other key that
  /// is not among `own_keys`.
  void read_encoding(std::vector<std::string_view> own_keys);
  /// The same for an output of raw frames, which has no encoder to set up.
  void read_raw_encoding(std::vector<std::string_view> own_keys);
  /// The `path` at which viewers find it, which `auth` can then name. The camera's name by default.
  std::string read_served_path();

  const Setting& setting;
  const std::string& camera;
  std::string name;
  bool has_mask = false;  ///< Whether the camera's stages make a mask.
  /// The names of the camera's zones, in order. Unset if any name will do.
  std::optional<std::vector<std::string>> zones;
  Encoding encoding;
  std::string served_path;
};

/// A path for viewers, as in `rtsp: {path: ...}`, without its leading slash.
std::string read_stream_path(const Setting& setting);

/// Something that only one output in a config may use, in words for the error message.
struct Claim {
  std::string resource;  ///< Such as "the RTSP path /lobby".
  std::string remedy;
};

/// The settings of one kind of output. `name` is its key in a config, and `open` starts it.
template <class T>
concept OutputKind = std::equality_comparable<T> &&
                     requires(const T& settings, OutputEntry& entry, const SinkContext& context) {
                       { T::name } -> std::convertible_to<std::string_view>;
                       { T::uses_rtsp_server } -> std::convertible_to<bool>;
                       { T::read(entry) } -> std::same_as<T>;
                       { settings.claim(entry) } -> std::same_as<Claim>;
                       { settings.open(context) } -> std::same_as<std::unique_ptr<Sink>>;
                     };

}  // namespace cutwater::output
