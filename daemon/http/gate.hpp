#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/http/message.hpp"

namespace cutwater::daemon {

/// Decides who may use the routes behind it. Any thread may call it.
class Gate {
 public:
  Gate(std::vector<std::string> hosts, const std::optional<Login>& login);

  /// None if the request may pass.
  std::optional<Response> refusal(const Request& request) const;

 private:
  bool knows_host(const std::string& header) const;

  std::vector<std::string> hosts_;
  std::optional<std::string> authorization_;
};

}  // namespace cutwater::daemon
