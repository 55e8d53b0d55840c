#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/net/login.hpp"

namespace cutwater {

/// Who may watch the streams at which paths, over RTSP and HLS. Paths have no leading slash.
struct StreamAccess {
  /// A login that opens only some paths.
  struct ViewerLogin {
    Login login;
    std::vector<std::string> paths;

    bool operator==(const ViewerLogin&) const = default;
  };

  /// Opens every path. Without it, all are public.
  std::optional<Login> main;
  std::vector<ViewerLogin> viewers;
  std::vector<std::string> public_paths;

  bool is_public(std::string_view path) const {
    return !main || std::ranges::count(public_paths, path) > 0;
  }

  std::vector<Login> logins_for(std::string_view path) const {
    std::vector<Login> logins;
    if (main) logins.push_back(*main);
    for (const ViewerLogin& viewer : viewers) {
      if (std::ranges::count(viewer.paths, path) > 0) logins.push_back(viewer.login);
    }
    return logins;
  }

  /// These logins, each with only the paths that `earlier` opened to that user too.
  StreamAccess within(const StreamAccess& earlier) const {
    if (!main) return earlier;
    StreamAccess both = *this;
    std::erase_if(both.public_paths,
                  [&](const std::string& path) { return !earlier.is_public(path); });
    for (ViewerLogin& viewer : both.viewers) {
      std::erase_if(viewer.paths, [&](const std::string& path) {
        return !earlier.is_public(path) &&
               std::ranges::count(earlier.logins_for(path), viewer.login.user, &Login::user) == 0;
      });
    }
    return both;
  }

  bool operator==(const StreamAccess&) const = default;
};

}  // namespace cutwater
