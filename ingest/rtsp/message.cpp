#include "ingest/rtsp/message.hpp"

#include <algorithm>
#include <charconv>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "core/base/error.hpp"
#include "core/settings/text.hpp"

namespace cutwater::ingest {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t longest_start_line = 4 << 10;
constexpr std::size_t longest_headers = 64 << 10;
constexpr int longest_body = 1 << 20;
constexpr std::size_t interleaved_header_size = 4;

bool is_rtp_version_2(char first_byte) { return (first_byte & 0xc0) == 0x80; }

std::optional<RtspMessage> parse_start_line(std::string_view line) {
  if (line.starts_with("HTTP/1.")) throw Error("this port speaks HTTP, not RTSP");
  const std::size_t version = line.find("RTSP/");
  if (version == npos) return std::nullopt;
  std::string_view rest = line.substr(version);
  take_until(rest, " \t");
  if (const auto status = leading_number(rest)) return RtspMessage{.status = *status};
  if (version == 0) return std::nullopt;
  return RtspMessage{.method = std::string(take_until(line, " "))};
}

}  // namespace

std::string_view RtspMessage::header(std::string_view name) const {
  const auto found =
      std::ranges::find_if(headers, [&](auto& field) { return field.first == name; });
  return found == headers.end() ? std::string_view() : found->second;
}

void RtspParser::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(read_, 0));
  buffer_.append(bytes);
}

std::optional<RtspParser::Item> RtspParser::next() {
  while (true) {
    const std::string_view bytes = unread();
    if (body_size_) {
      if (bytes.size() < *body_size_) return std::nullopt;
      message_->body = bytes.substr(0, *body_size_);
      read_ += *std::exchange(body_size_, std::nullopt);
      return *std::exchange(message_, std::nullopt);
    }
    if (!bytes.starts_with('$')) {
      if (!(message_ ? read_header_line() : read_start_line())) return std::nullopt;
      continue;
    }
    // Some cameras send packets even between the header lines of a reply.
    if (bytes.size() <= interleaved_header_size) return std::nullopt;
    if (after_garbage_ && !is_rtp_version_2(bytes[interleaved_header_size])) {
      ++read_;
      continue;
    }
    const std::size_t size = AV_RB16(&bytes[2]);
    if (bytes.size() < interleaved_header_size + size) return std::nullopt;
    read_ += interleaved_header_size + size;
    after_garbage_ = false;
    return InterleavedPacket{AV_RB8(&bytes[1]), bytes.substr(interleaved_header_size, size)};
  }
}

bool RtspParser::read_start_line() {
  const std::string_view bytes = unread().substr(0, longest_start_line);
  const std::size_t end = bytes.find_first_of(bytes.starts_with("RTSP/") ? "\n" : "\n$");
  if (end == npos && bytes.size() < longest_start_line) return false;
  const std::string_view line = trim(bytes.substr(0, end));
  const bool whole = end != npos && bytes[end] == '\n';
  read_ += whole ? end + 1 : std::min(end, bytes.size());
  if (whole) message_ = parse_start_line(line);
  header_bytes_ = 0;
  after_garbage_ = !message_ && (after_garbage_ || !line.empty());
  return true;
}

bool RtspParser::read_header_line() {
  const std::string_view bytes = unread();
  const std::size_t end = bytes.find('\n');
  if (header_bytes_ + std::min(end, bytes.size()) > longest_headers) {
    throw Error("the camera's reply has more than 64 kB of headers");
  }
  if (end == npos) return false;
  read_ += end + 1;
  header_bytes_ += end + 1;
  std::string_view line = trim(bytes.substr(0, end));
  if (line.empty()) {
    const int size = leading_number(message_->header("content-length")).value_or(0);
    if (size > longest_body) throw Error("the camera's reply is longer than 1 MB");
    body_size_ = std::max(size, 0);
  } else {
    std::string name = lower_case(take_until(line, ":"));
    message_->headers.emplace_back(std::move(name), trim(line));
  }
  return true;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view take_until(std::string_view& text, std::string_view separators) {
  text = trim(text);
  const std::string_view first = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return trim(first);
}

std::optional<int> leading_number(std::string_view text) {
  text = trim(text);
  int number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::string_view find_parameter(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    std::string_view item = take_until(list, ";");
    if (lower_case(take_until(item, "=")) == name) return trim(item);
  }
  return {};
}

}  // namespace cutwater::ingest
