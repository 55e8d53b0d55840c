#pragma once

#include <memory>

#include <openssl/types.h>

#include "core/net/certificate.hpp"

namespace cutwater::daemon {

/// The server's side of TLS 1.2 and later. Copies share it, and any thread may use it.
class TlsContext {
 public:
  /// Throws an Error that says which of `cert_file` and `key_file` is wrong, and how.
  explicit TlsContext(const Certificate& certificate);

  SSL_CTX* get() const { return context_.get(); }

 private:
  std::shared_ptr<SSL_CTX> context_;
};

}  // namespace cutwater::daemon
