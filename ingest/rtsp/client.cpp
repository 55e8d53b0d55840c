#include "ingest/rtsp/client.hpp"

#include <fmt/core.h>

#include "core/settings/text.hpp"
#include "ingest/live/connection.hpp"

namespace cutwater::ingest {
namespace {

/// A space or a line break would end the request's first line.
std::string escape_blanks(std::string_view uri) {
  std::string escaped;
  for (const char letter : uri) {
    const bool blank = static_cast<unsigned char>(letter) <= ' ';
    escaped += blank ? fmt::format("%{:02X}", int{letter}) : std::string(1, letter);
  }
  return escaped;
}

}  // namespace

Url parse_rtsp_url(std::string_view text) { return Url::parse(text, {"rtsp", "rtsps"}); }

RtspClient::RtspClient(Url url, const SourceSettings& settings, const std::stop_token& stop,
                       Handlers handlers)
    : url_(std::move(url)),
      settings_(settings),
      stop_(stop),
      handlers_(std::move(handlers)),
      authenticator_(url_.user, url_.password,
                     url_.host == parse_rtsp_url(settings.address.location).host),
      socket_(std::in_place, url_, settings.ca_file, stop) {}

RtspMessage RtspClient::request(std::string_view method, const std::string& uri,
                                const std::string& headers) {
  while (true) {
    send(method, uri, headers);
    // Replies are matched by their order, because some cameras get CSeq wrong.
    std::optional<RtspMessage> reply;
    while (!reply) reply = receive(Clock::time_point::max());
    handlers_.on_reply();
    // To SETUP, a 403 may only mean that the transport is forbidden.
    const bool forbidden =
        reply->status == 403 && (method != "SETUP" || authenticator_.is_on_trial());
    const bool repeat = needs_repeat(*reply);
    denied_ = forbidden || (reply->status == 401 && !repeat);
    if (denied_) throw AccessDenied(settings_.address);
    if (reply->status / 100 == 3 && !reply->header("location").empty()) {
      throw Redirect(std::string(reply->header("location")));
    }
    if (reply->succeeded() && !set_up_) {
      if (!reply->header("session").empty()) session_ = reply->header("session");
      set_up_ = method == "SETUP";
    }
    if (!set_up_ && lower_case(reply->header("connection")) == "close") {
      socket_.emplace(url_, settings_.ca_file, stop_);
      parser_ = {};
    }
    if (!repeat) return std::move(*reply);
  }
}

bool RtspClient::needs_repeat(const RtspMessage& reply) {
  if (reply.status == 401) return authenticator_.take_challenge(reply);
  authenticator_.note_accepted(reply);
  return false;
}

void RtspClient::send_interleaved(int channel, std::string_view bytes) {
  const std::string header{'$', static_cast<char>(channel), static_cast<char>(bytes.size() >> 8),
                           static_cast<char>(bytes.size())};
  socket_->send(header + std::string(bytes));
}

void RtspClient::send(std::string_view method, std::string_view uri, std::string_view headers) {
  const std::string target = escape_blanks(uri);
  std::string_view session = session_;
  const std::string_view id = take_until(session, ";");
  socket_->send(fmt::format("{} {} RTSP/1.0\r\nCSeq: {}\r\nUser-Agent: cutwater\r\n{}{}{}\r\n",
                            method, target, ++request_number_, headers,
                            id.empty() ? "" : fmt::format("Session: {}\r\n", id),
                            authenticator_.header_for(method, target)));
}

std::optional<RtspMessage> RtspClient::receive(Clock::time_point deadline,
                                               std::span<const int> other) {
  // What came after the last reply is handled first, since it may change the caller's deadline.
  if (!has_unparsed_) parser_.feed(socket_->receive(deadline, other));
  std::optional<RtspMessage> reply = next_reply();
  has_unparsed_ = reply.has_value();
  return reply;
}

std::optional<RtspMessage> RtspClient::next_reply() {
  while (std::optional<RtspParser::Item> item = parser_.next()) {
    if (const auto* packet = std::get_if<InterleavedPacket>(&*item)) {
      handlers_.on_packet(*packet);
    } else if (auto& message = std::get<RtspMessage>(*item); !message.method.empty()) {
      answer(message);
    } else if (message.status / 100 != 1) {
      return std::move(message);
    }
  }
  return std::nullopt;
}

/// Some cameras ask whether we are still there.
void RtspClient::answer(const RtspMessage& request) {
  const bool ping = request.method == "OPTIONS" || request.method.ends_with("_PARAMETER");
  socket_->send(fmt::format("RTSP/1.0 {}\r\nCSeq: {}\r\n\r\n",
                            ping ? "200 OK" : "501 Not Implemented",
                            leading_number(request.header("cseq")).value_or(0)));
}

}  // namespace cutwater::ingest
