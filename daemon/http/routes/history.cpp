#include "daemon/http/routes/history.hpp"

#include <cstdio>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include "core/base/file.hpp"
#include "core/base/owned.hpp"
#include "output/record/clip.hpp"

namespace cutwater::daemon {
namespace {

constexpr int default_limit = 1000;
constexpr int max_limit = 100'000;
/// Far more than any event takes.
constexpr int max_line_bytes = 4096;

std::string text_in(const nlohmann::json& event, const char* key) {
  const auto found = event.find(key);
  return found != event.end() && found->is_string() ? found->get<std::string>() : "";
}

/// Takes lines of JSON, and keeps those that the query asks for.
class HistorySearch {
 public:
  HistorySearch(const HistoryQuery& query, const Config& config) : query_(query) {
    for (const CameraSettings& camera : config.cameras) {
      const ZoneBits recorded = output::playable_zones(camera.name, camera.outputs);
      for (std::size_t i = 0; i < camera.zones.size(); ++i) {
        if ((recorded >> i & 1) != 0) open_motions_[{camera.name, camera.zones[i].name}];
      }
    }
  }

  /// Ignores a line that is no event, such as one that a crash cut short.
  void add(std::string_view line) {
    // These tests are many times quicker than parsing.
    for (const auto& wanted : {&query_.camera, &query_.zone}) {
      if (*wanted && line.find(**wanted) == std::string_view::npos) return;
    }
    const auto event = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    const auto time = parse_time(text_in(event, "time"));
    const std::string camera = text_in(event, "camera");
    const std::string zone = text_in(event, "zone");
    if (!time || camera != query_.camera.value_or(camera) || zone != query_.zone.value_or(zone)) {
      return;
    }
    const std::string clip = missing_clip(event, *time);
    if (!query_.range.contains(*time)) return;

    // The text is passed on as it is, since a number would not be written back the same.
    std::string json(line.substr(line.find('{')));
    json.resize(json.rfind('}'));
    found_.emplace(*time, json + (clip.empty() ? "}" : fmt::format(R"(,"clip":"{}"}})", clip)));
    if (found_.size() > query_.limit) {
      found_.erase(query_.range.from ? std::prev(found_.end()) : found_.begin());
    }
  }

  std::string json() const {
    std::string list;
    for (const auto& [time, event] : found_) list += (list.empty() ? "\n" : ",\n") + event;
    return '[' + list + "\n]\n";
  }

 private:
  struct OpenMotion {
    std::string id;
    WallClock::time_point start;
  };

  /// For a `motion_end` that was written without a clip, though its zone is recorded.
  std::string missing_clip(const nlohmann::json& event, WallClock::time_point time) {
    const auto found = open_motions_.find({text_in(event, "camera"), text_in(event, "zone")});
    if (found == open_motions_.end()) return "";
    const std::string type = text_in(event, "type");
    if (type == "motion_start") found->second = {text_in(event, "id"), time};
    const bool lacks_clip = type == "motion_end" && !event.contains("clip") &&
                            !found->second.id.empty() && found->second.id == text_in(event, "id");
    return lacks_clip ? output::clip_path(found->first.first, found->second.start, time) : "";
  }

  const HistoryQuery& query_;
  /// By camera and zone, for the zones that are recorded.
  std::map<std::pair<std::string, std::string>, OpenMotion> open_motions_;
  std::multimap<WallClock::time_point, std::string> found_;
};

void close_file(std::FILE* file) { std::fclose(file); }

using InputFile = Owned<std::FILE, close_file>;

/// Null if there is no such file. A pipe or a device, such as /dev/stdout, has no past to read.
InputFile open_if_exists(const std::string& path) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown)) return nullptr;
  InputFile file(std::fopen(path.c_str(), "re"));
  if (!file && errno != ENOENT) throw_errno("read " + path);
  return file;
}

ino_t inode_of(const InputFile& file) {
  struct stat status{};
  return file && fstat(fileno(file.get()), &status) == 0 ? status.st_ino : 0;
}

}  // namespace

HistoryQuery::HistoryQuery(const HttpRequest& request)
    : camera(request.parameter("camera")),
      zone(request.parameter("zone")),
      range(TimeRange::of(request)),
      limit(integer_parameter(request, "limit", 1, max_limit).value_or(default_limit)) {
  allow_parameters(request, {"camera", "zone", "from", "to", "limit"});
}

std::string search_history(const HistoryQuery& query, const Config& config, const EventLog& log) {
  HistorySearch search(query, config);
  if (!config.events.file) {
    for (const auto& event : log.after(0)) search.add(event.json);
    return search.json();
  }
  // If the file is rotated between these two calls, both open the same one, and none is missed.
  InputFile newer = open_if_exists(config.events.file->path);
  const InputFile older = open_if_exists(config.events.file->rotated_path());
  if (inode_of(newer) == inode_of(older)) newer.reset();
  for (std::FILE* file : {older.get(), newer.get()}) {
    std::array<char, max_line_bytes> line{};
    while (file != nullptr && std::fgets(line.data(), line.size(), file) != nullptr) {
      search.add(line.data());
    }
  }
  return search.json();
}

}  // namespace cutwater::daemon
