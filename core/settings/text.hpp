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
/// Such a number, if it is whole and in range.
std::optional<int> parse_integer(std::string_view text, int min, int max);

std::string lower_case(std::string_view text);

/// `text` with every `from` replaced. An empty `from` matches nothing.
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// Whether a message may repeat this text. A typo can put a URL or `password:secret` anywhere, so
/// only single words and numbers are repeated.
bool fit_to_show(std::string_view text);

/// ` "word"`, or nothing if the text is not fit to show.
std::string mention(std::string_view text);

/// `did you mean "median"? Allowed: median, sobel`, with the guess only if one name is near.
std::string advise(std::string_view wrong, const std::vector<std::string_view>& names);

}  // namespace cutwater
