#include "ingest/rtsp/session.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "core/base/log.hpp"
#include "core/settings/text.hpp"
#include "ingest/live/connection.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

constexpr int unsupported_transport = 461;
constexpr int default_session_seconds = 60;
constexpr Duration report_interval = 5s;

/// The camera's own words are left out, since they may repeat a secret from the URL.
RtspRefusal refusal(int status) {
  static const std::map<int, std::string_view> meanings{
      {400, " Bad Request"},
      {404, " Not Found; check the URL's path"},
      {453, " Not Enough Bandwidth; it may have too many clients"},
      {454, " Session Not Found"},
      {455, " Method Not Valid in This State"},
      {500, " Internal Server Error"},
      {503, " Service Unavailable; it may have too many clients"}};
  const auto found = meanings.find(status);
  return RtspRefusal(status, fmt::format("the camera answered {}{}", status,
                                         found != meanings.end() ? found->second : ""));
}

Error transport_refusal(const std::vector<Delivery>& ways) {
  const std::string_view answer = "the camera answered 461 Unsupported Transport";
  if (ways.size() > 1) return Error(fmt::format("{} to TCP, UDP and multicast alike", answer));
  return Error(fmt::format("{} to {}; without `transport`, an rtsp:// camera is tried both ways",
                           answer, ways.front() == Delivery::tcp ? "TCP" : "UDP"));
}

std::string joined(std::string_view base, std::string_view rest) {
  return fmt::format("{}{}{}", base, base.ends_with('/') ? "" : "/", rest);
}

/// The URLs that a track's `control` may mean, the likeliest first. Most cameras expect it to be
/// appended to the base, even after a query. Others expect it to be resolved as RFC 3986 says.
std::vector<std::string> track_uris(const std::string& base, const std::string& control,
                                    const Url& url) {
  if (has_scheme(control)) return {control};
  if (control.empty()) return {base};
  if (control == "*") return {base, joined(base, control)};
  std::vector uris{joined(base, control)};
  if (control.starts_with('/')) {
    uris.insert(uris.end(), {joined(base, control.substr(1)), complete_url(control, url)});
  } else if (const std::size_t query = base.find('?'); query != std::string::npos) {
    uris.push_back(joined(base.substr(0, query), control) + base.substr(query));
  }
  return uris;
}

/// The two numbers of a range such as `5000-5001`.
std::optional<std::pair<int, int>> read_pair(std::string_view range) {
  const auto first = leading_number(take_until(range, "-"));
  if (!first || *first > 65535) return std::nullopt;
  return std::pair(*first, leading_number(range).value_or(*first + 1));
}

/// Well within the time after which the camera ends a session that makes no request.
Duration keep_alive_interval(std::string_view session) {
  const int seconds = leading_number(find_parameter(session, "timeout")).value_or(0);
  return 400ms *
         (seconds > 0 ? std::min(seconds, default_session_seconds) : default_session_seconds);
}

}  // namespace

std::string complete_url(std::string_view location, const Url& base) {
  if (has_scheme(location)) return std::string(location);
  // Some cameras leave out only the scheme.
  if (location.starts_with(base.host + ':') || location.starts_with(base.server() + '/'))
    return fmt::format("{}://{}", base.scheme, location);
  const std::string path = base.path.substr(0, base.path.find('?'));
  const std::string folder = path.empty() ? "/" : path.substr(0, path.rfind('/') + 1);
  return fmt::format("{}://{}{}{}", base.scheme, base.server(),
                     location.starts_with('/') ? "" : folder, location);
}

RtspSession::RtspSession(const Url& url, const SourceSettings& settings,
                         const std::stop_token& stop, std::function<void()> on_reply)
    : url_(url),
      address_(settings.address),
      client_(url, settings, stop,
              {std::move(on_reply), [this](const InterleavedPacket& packet) { route(packet); }}) {
  // A camera that refuses OPTIONS may still play.
  const RtspMessage options = client_.request("OPTIONS", url_.location());
  if (options.header("public").find("GET_PARAMETER") != std::string_view::npos) {
    keep_alive_method_ = "GET_PARAMETER";
  }
  describe();
}

/// Without TEARDOWN, a camera would go on sending UDP until the session timed out. After a
/// refused login it is left out, because it would send the wrong password a second time.
RtspSession::~RtspSession() {
  try {
    if (!client_.session().empty() && !client_.was_denied()) client_.send("TEARDOWN", play_uri_);
  } catch (const std::exception& error) {
    log::debug("cannot end an RTSP session: {}", error.what());
  }
}

void RtspSession::describe() {
  const RtspMessage reply =
      client_.request("DESCRIBE", url_.location(), "Accept: application/sdp\r\n");
  if (!reply.succeeded()) throw refusal(reply.status);
  description_ = SessionDescription::parse(reply.body);
  std::string_view base = reply.header("content-base");
  if (base.empty()) base = reply.header("content-location");
  base_uri_ = has_scheme(description_.control) ? description_.control
              : base.empty()                   ? url_.location()
                                               : complete_url(base, url_);
  play_uri_ = base_uri_;
}

Delivery RtspSession::set_up(const SdpTrack& track, const std::vector<Delivery>& ways,
                             const RtpHandler& handler) {
  int status = unsupported_transport;
  for (const Delivery way : ways) {
    Subscription subscription{.handler = handler, .channel = 2 * track.section % 256};
    const RtspMessage reply = request_track(track, way, subscription);
    if (!reply.succeeded()) {
      // Cameras refuse a transport with all sorts of statuses.
      if (status == unsupported_transport) status = reply.status;
    } else if (const auto given =
                   read_transport(reply.header("transport"), track, way, subscription)) {
      if (subscription.udp) {
        std::ranges::copy(subscription.udp->descriptors(), std::back_inserter(udp_descriptors_));
      }
      subscriptions_.push_back(std::move(subscription));
      return *given;
    }
  }
  if (status == 403) throw AccessDenied(address_);
  if (status == unsupported_transport) throw transport_refusal(ways);
  throw refusal(status);
}

RtspMessage RtspSession::request_track(const SdpTrack& track, Delivery way,
                                       Subscription& subscription) {
  std::string transport = ";multicast";
  if (way == Delivery::tcp) {
    transport = fmt::format("/TCP;unicast;interleaved={}-{}", subscription.channel,
                            subscription.channel + 1);
  } else if (way == Delivery::udp) {
    const int port = subscription.udp.emplace(UdpPorts::unicast(client_.socket())).rtp_port();
    transport = fmt::format(";unicast;client_port={}-{}", port, port + 1);
  }
  RtspMessage reply;
  for (const std::string& uri : track_uris(base_uri_, track.control, url_)) {
    subscription.uri = uri;
    reply = client_.request("SETUP", uri, fmt::format("Transport: RTP/AVP{}\r\n", transport));
    if (reply.succeeded() || reply.status == unsupported_transport) break;
  }
  return reply;
}

/// None if the camera has agreed, but to a transport that we have not prepared.
std::optional<Delivery> RtspSession::read_transport(std::string_view transport,
                                                    const SdpTrack& track, Delivery asked,
                                                    Subscription& subscription) {
  const auto channels = read_pair(find_parameter(transport, "interleaved"));
  const bool tcp = channels || lower_case(transport).find("/tcp") != std::string::npos;
  if (tcp || (transport.empty() && asked == Delivery::tcp)) {
    subscription.udp.reset();
    if (channels) subscription.channel = channels->first;
    return Delivery::tcp;
  }
  if (asked == Delivery::tcp) return std::nullopt;
  if (asked == Delivery::multicast) {
    const std::string_view group = find_parameter(transport, "destination");
    const auto ports = read_pair(find_parameter(transport, "port"));
    subscription.udp =
        UdpPorts::multicast(client_.socket(), group.empty() ? track.address : std::string(group),
                            ports ? ports->first : track.port);
  } else if (const auto ports = read_pair(find_parameter(transport, "server_port"))) {
    subscription.udp->aim_at(client_.socket(), ports->first, ports->second);
  }
  return asked;
}

void RtspSession::play() {
  const std::string range = "Range: npt=0.000-\r\n";
  RtspMessage reply = client_.request("PLAY", play_uri_, range);
  // A camera with no URL for the whole session plays by that of the track.
  if (!reply.succeeded() && play_uri_ != subscriptions_.front().uri) {
    play_uri_ = subscriptions_.front().uri;
    reply = client_.request("PLAY", play_uri_, range);
  }
  if (!reply.succeeded()) throw refusal(reply.status);
  next_keep_alive_ = Clock::now() + keep_alive_interval(client_.session());
}

void RtspSession::receive(Clock::time_point deadline) {
  const Clock::time_point now = Clock::now();
  if (now >= next_keep_alive_) send_keep_alive();
  if (now >= next_report_) {
    next_report_ = now + report_interval;
    for (Subscription& subscription : subscriptions_) {
      if (subscription.udp) subscription.udp->send_report();
      // Over TCP, a camera that knows no RTCP may take a report for a broken request.
      if (subscription.has_interleaved_rtcp)
        client_.send_interleaved(subscription.channel + 1, receiver_report);
    }
  }
  const auto reply =
      client_.receive(std::min({deadline, next_keep_alive_, next_report_}), udp_descriptors_);
  if (reply) on_keep_alive_reply(*reply);
  for (Subscription& subscription : subscriptions_) {
    if (subscription.udp) subscription.udp->receive(std::ref(subscription.handler));
  }
}

void RtspSession::route(const InterleavedPacket& packet) {
  for (Subscription& subscription : subscriptions_) {
    const int offset = packet.channel - subscription.channel;
    if (offset == 1 && packet.bytes.substr(0, 2).ends_with('\xc8')) {  // A sender report.
      subscription.has_interleaved_rtcp = true;
    }
    if ((offset == 0 || offset == 1) && subscription.handler(packet.bytes)) {
      subscription.channel_confirmed = true;
      return;
    }
  }
  // Some cameras send the video on another channel than the one that they agreed to.
  if (!subscriptions_.empty() && !subscriptions_.front().channel_confirmed) {
    subscriptions_.front().handler(packet.bytes);
  }
}

void RtspSession::send_keep_alive() {
  client_.send(keep_alive_method_, play_uri_);
  next_keep_alive_ = Clock::now() + keep_alive_interval(client_.session());
}

/// A refusal does not end the session: if the video stops, the stall is noticed anyway.
void RtspSession::on_keep_alive_reply(const RtspMessage& reply) {
  if (client_.needs_repeat(reply)) return send_keep_alive();
  if (!reply.succeeded() && std::exchange(keep_alive_method_, "OPTIONS") != "OPTIONS") {
    send_keep_alive();
  }
}

}  // namespace cutwater::ingest
