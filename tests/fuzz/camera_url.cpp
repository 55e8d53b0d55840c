// The source of a camera.

#include "ingest/address.hpp"
#include "tests/fuzz/fuzz.hpp"

void cutwater::fuzz::try_input(std::string_view input) {
  refusal([&] {
    const auto address = ingest::Address::parse(input);
    require(address.scrubbed(address.shown()).empty() == address.location.empty());
    if (!address.is_url()) return;
    // No part of the credentials may be left in the host.
    const std::string rest = address.location.substr(address.location.find("://") + 3);
    require(rest.substr(0, rest.find_first_of("/?")).find('@') == std::string::npos);
    require(address.with_credentials().size() >= address.location.size());
  });
}
