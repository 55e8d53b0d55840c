#include "stages/privacy/scene/saved_scene.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/hash.hpp"
#include "stages/common/host_plane.hpp"
#include "stages/privacy/boxes.hpp"

namespace cutwater {
namespace {

// A file is `signature`, a FileHeader, a FilePlace for each place, the rows of the three planes,
// and the hash of all that. Numbers are in the machine's byte order.
constexpr std::string_view signature = "cutwater scene 2";

struct FileHeader {
  std::uint64_t key, polygons, hidden;
  Box box;
  std::int32_t width, height, full_range, spread, searched;
  std::uint32_t places;
};

struct FilePlace {
  Box box;
  std::uint64_t reason;
};

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Removes a T from the front of `bytes`, which must be long enough.
template <class T>
T take(std::string_view& bytes) {
  T value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

bool is_sound(const Box& box) {
  return std::isfinite(box.x0 + box.y0 + box.x1 + box.y1) && box.x0 <= box.x1 && box.y0 <= box.y1;
}

void fill(Plane plane, PixelBox box, std::uint8_t value) {
  if (box.empty()) return;
  for (int y = box.top; y < box.bottom; ++y) {
    std::fill(plane.row(y) + box.left, plane.row(y) + box.right, value);
  }
}

}  // namespace

void SavedScene::blank_places() const {
  // Hair and hands can lie outside a place. This stays well within the default `grow`.
  const double margin = 0.03 * picture.y.height;
  for (const HeldPlace& place : places) {
    const PixelBox luma = PixelBox::of(place.box, {picture.size(), box}, margin);
    const PixelBox chroma{luma.left / 2, luma.top / 2, (luma.right + 1) / 2, (luma.bottom + 1) / 2};
    fill(picture.y, luma, 0);
    fill(picture.cb, chroma, neutral_chroma);
    fill(picture.cr, chroma, neutral_chroma);
  }
}

std::string SavedScene::encode(std::string_view key) const {
  std::string bytes(signature);
  append(bytes, FileHeader{stable_hash(key), polygons, hidden, box, picture.y.width,
                           picture.y.height, picture.color.full_range, spread, searched,
                           static_cast<std::uint32_t>(places.size())});
  for (const HeldPlace& place : places) {
    append(bytes, FilePlace{place.box, static_cast<std::uint64_t>(place.reason)});
  }
  for (const Plane plane : {picture.y, picture.cb, picture.cr}) {
    for (int y = 0; y < plane.height; ++y) {
      bytes.append(reinterpret_cast<const char*>(plane.row(y)), plane.width);
    }
  }
  append(bytes, stable_hash(bytes));
  return bytes;
}

std::optional<SavedScene> SavedScene::decode(std::string_view bytes, std::string_view key) {
  constexpr std::size_t hash_size = sizeof(std::uint64_t);
  if (!bytes.starts_with(signature) ||
      bytes.size() < signature.size() + sizeof(FileHeader) + hash_size) {
    return std::nullopt;
  }
  std::string_view hash = bytes.substr(bytes.size() - hash_size);
  bytes.remove_suffix(hash_size);
  if (take<std::uint64_t>(hash) != stable_hash(bytes)) return std::nullopt;

  bytes.remove_prefix(signature.size());
  const auto header = take<FileHeader>(bytes);
  const Size size{header.width, header.height};
  if (header.key != stable_hash(key) || std::min(size.width, size.height) < 0 ||
      std::max(size.width, size.height) > max_picture_side || header.places > bytes.size() ||
      bytes.size() !=
          header.places * sizeof(FilePlace) + size.area() + 2 * chroma_size(size).area()) {
    return std::nullopt;
  }

  SavedScene scene{.box = header.box,
                   .polygons = header.polygons,
                   .spread = header.spread,
                   .searched = header.searched != 0,
                   .hidden = header.hidden};
  for (std::uint32_t i = 0; i < header.places; ++i) {
    const auto place = take<FilePlace>(bytes);
    constexpr auto last_reason = static_cast<std::uint64_t>(HeldPlace::Reason::certain_person);
    if (!is_sound(place.box) || place.reason > last_reason) return std::nullopt;
    scene.places.push_back({place.box, static_cast<HeldPlace::Reason>(place.reason)});
  }
  if (size.area() == 0) return scene;
  const auto plane = [&](Size of) {
    const auto* samples = reinterpret_cast<const std::uint8_t*>(bytes.data());
    bytes.remove_prefix(of.area());
    return copy_of(samples, of.width, of);
  };
  scene.picture = {plane(size),
                   plane(chroma_size(size)),
                   plane(chroma_size(size)),
                   {.full_range = header.full_range != 0}};
  return scene;
}

}  // namespace cutwater
