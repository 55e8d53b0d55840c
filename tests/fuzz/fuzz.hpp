#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "core/base/error.hpp"

namespace cutwater::fuzz {

/// Each target defines this. It must survive any input, and throw nothing.
void try_input(std::string_view input);

inline void require(bool condition) {
  if (!condition) std::abort();
}

/// Runs a parser, which may refuse its input but not without a message. Returns that message.
template <class Parse>
std::string refusal(const Parse& parse) {
  try {
    parse();
    return {};
  } catch (const UsageError& error) {
    require(*error.what() != '\0');
    return error.what();
  }
}

}  // namespace cutwater::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is a program of one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  cutwater::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
