#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "daemon/http/message.hpp"

namespace cutwater::daemon {

struct PageFile {
  std::string_view name;
  std::string_view text;
};

/// All that is in `daemon/http/page`. The build writes this function.
std::span<const PageFile> page_files();

/// The live page for `/`, or one of its files for `/page/NAME`.
std::optional<HttpResponse> page_at(std::string_view path);

}  // namespace cutwater::daemon
