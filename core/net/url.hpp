#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cutwater {

class Setting;

/// The URL of a camera, a push target or a broker: `scheme://[user[:password]@]host[:port]/path`.
struct Url {
  /// Accepts a user and a password that are percent-encoded, or pasted as they are. Throws a
  /// UsageError, which never quotes `text`, for a scheme that is not among `schemes`, for a URL in
  /// which the host could start in two places, and as `check_login` does.
  static Url parse(std::string_view text, const std::vector<std::string_view>& schemes);
  /// The same, with the error reported at `where` in the config.
  static Url read(std::string_view text, const std::vector<std::string_view>& schemes,
                  const Setting& where);

  /// The host, and the port if there is one. Messages may show it.
  std::string server() const;
  /// The URL without its login. The path and the query may still hold secrets.
  std::string location() const;
  /// Removes `key=value` from the query, and returns the value, percent-decoded.
  std::optional<std::string> take_parameter(const std::string& key);

  bool operator==(const Url&) const = default;

  std::string scheme;    ///< In lower case.
  std::string user;      ///< Decoded. Empty if there is none.
  std::string password;  ///< The same.
  std::string host;      ///< An IPv6 address has no brackets.
  std::optional<int> port;
  std::string path;                   ///< With the query, as written.
  bool password_was_decoded = false;  ///< It was written with percent-escapes.
};

/// Whether the regular expression, in Perl's syntax, matches some of the bytes of `text`.
bool matches(const char* pattern, std::string_view text);
/// Whether `text` starts with `scheme://`, after any white space.
bool has_scheme(std::string_view text);

std::string percent_encoded(const std::string& text);
/// Text that is not valid percent-encoding was pasted as it is, and comes back unchanged.
std::string percent_decoded(std::string_view text);

/// Throws a UsageError if the protocol of `location` cannot carry this login.
void check_login(std::string_view location, std::string_view user, std::string_view password);

/// `location` with the login put in as libavformat reads it. SRT takes its password as an option.
std::string with_login(std::string location, const std::string& user, const std::string& password);

}  // namespace cutwater
