#include "daemon/http/routes/hls.hpp"

#include "output/hls/playlist.hpp"

namespace cutwater::daemon {
namespace {

using output::HlsPlaylist;

constexpr std::string_view prefix = "/hls/";
constexpr std::chrono::seconds longest_wait{20};

HttpResponse media(const HlsPlaylist::Bytes& bytes, const char* type) {
  return {.body = bytes, .content_type = type, .for_viewer = true};
}

HttpResponse serve_index(const std::shared_ptr<HlsPlaylist>& playlist, const HttpRequest& request) {
  constexpr const char* type = "application/vnd.apple.mpegurl";
  if (const auto index = playlist->index()) return media(index, type);
  const auto answer = [playlist, deadline = Clock::now() + longest_wait,
                       subscription =
                           playlist->subscribe(request.wake)]() -> std::optional<HttpResponse> {
    if (playlist->is_withdrawn()) return unavailable("the output has been stopped");
    if (const auto index = playlist->index()) return media(index, type);
    if (Clock::now() > deadline) return unavailable("the output has no video yet");
    return std::nullopt;
  };
  return {.deferred = answer, .for_viewer = true};
}

}  // namespace

std::optional<std::string> hls_path_of(const HttpRequest& request) {
  const std::size_t end = request.path.rfind('/');
  if (!request.path.starts_with(prefix) || end <= prefix.size()) return std::nullopt;
  return request.path.substr(prefix.size(), end - prefix.size());
}

HttpResponse serve_hls(const HttpRequest& request) {
  const auto playlist = HlsPlaylist::find(hls_path_of(request).value_or(""));
  if (!playlist) return {404, "no hls output has this path\n"};
  const std::string name = request.path.substr(request.path.rfind('/') + 1);
  if (name == "index.m3u8") return serve_index(playlist, request);
  if (const auto bytes = playlist->file(name)) return media(bytes, "video/mp4");
  return {.status = 404, .body = "no such segment; start from index.m3u8\n", .for_viewer = true};
}

}  // namespace cutwater::daemon
