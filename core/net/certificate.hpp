#pragma once

#include <string>

namespace cutwater {

/// What a TLS server shows its clients, as PEM text.
struct Certificate {
  std::string chain;  ///< The server's own certificate comes first.
  std::string key;

  bool operator==(const Certificate&) const = default;
};

}  // namespace cutwater
