#include "daemon/http/routes/page.hpp"

#include <algorithm>

namespace cutwater::daemon {
namespace {

const char* type_of(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/javascript; charset=utf-8";
}

}  // namespace

std::optional<HttpResponse> page_at(std::string_view path) {
  const auto files = page_files();
  const auto file = std::ranges::find_if(files, [&](const PageFile& candidate) {
    return path == (candidate.name == "index.html" ? "/" : "/page/" + std::string(candidate.name));
  });
  if (file == files.end()) return std::nullopt;
  return HttpResponse{200, {file->text, nullptr}, type_of(file->name)};
}

}  // namespace cutwater::daemon
