#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/picture/color_space.hpp"
#include "core/picture/geometry.hpp"
#include "core/settings/setting.hpp"

/// Readers for the kinds of value that several settings share.
namespace cutwater {

/// `500ms`, `1.5s`, `10m`, `2h`, `7d`.
Duration read_duration(const Setting& setting, Duration min, Duration max);
/// `50GB`, `512MiB`.
std::int64_t read_bytes(const Setting& setting);
/// `4M`, `500k`, in bits a second.
std::int64_t read_bitrate(const Setting& setting);
/// A name or `"#rrggbb"`.
Rgb read_color(const Setting& setting);
/// A filter's odd size, `5` or `[width, height]`, up to 31.
Size read_window(const Setting& setting);
/// `[x0, y0, x1, y1]`, not empty.
Box read_box(const Setting& setting);
/// Three or more `[x, y]` that enclose something.
Polygon read_polygon(const Setting& setting);
std::vector<Polygon> read_polygons(const Setting& setting);
/// The name of a camera, zone or output: safe in a path, a URL, a topic and a label.
std::string read_name(const Setting& setting);
/// The value of `key`, or the first line of the file that `key`_file names, if either is there.
std::optional<std::string> read_secret(const Setting& map, const std::string& key);

}  // namespace cutwater
