#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <openssl/bio.h>

#include "core/base/owned.hpp"
#include "core/base/time.hpp"
#include "daemon/http/tls.hpp"

namespace cutwater::daemon {

/// Owns a client's socket, in the clear or under TLS. No call outlasts its deadline, however slowly
/// the bytes move. Any thread may call `cut`, and one thread the rest.
class Wire {
 public:
  /// The socket must not block.
  Wire(int socket, const std::optional<TlsContext>& tls);

  /// Appends what comes next. False if the client has gone or the time is up.
  bool receive(std::string& bytes, Clock::time_point deadline);
  bool send(std::string_view bytes, Clock::time_point deadline);
  bool client_has_left() const;
  /// Ends the connection so that the client gets the last answer even if it is still sending.
  void close_gently();
  /// Makes every call fail from now on.
  void cut();

 private:
  template <class Transfer>
  bool persist(Clock::time_point deadline, const Transfer& transfer);
  bool wait_for(short events, Clock::time_point deadline) const;

  int socket_;
  Owned<BIO, BIO_free_all> bio_;
};

}  // namespace cutwater::daemon
