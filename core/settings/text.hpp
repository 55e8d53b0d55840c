#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Small readers of what people type, for configs and the command line.
namespace cutwater {

/// The whole of a file of at most 1 MiB. Throws a UsageError that names the file and the cause.
std::string read_small_file(const std::filesystem::path& file);

/// A finite decimal number, with nothing after it. Leading zeros do not make it octal.
std::optional<double> parse_number(std::string_view text);

std::string lower_case(std::string_view text);

/// `did you mean "median"? Allowed: median, sobel`, with the guess only if one name is near.
std::string advise(std::string_view wrong, const std::vector<std::string_view>& names);

}  // namespace cutwater
