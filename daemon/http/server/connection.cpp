#include "daemon/http/server/connection.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "daemon/http/thread_pool.hpp"

namespace cutwater::daemon {
namespace {

namespace asio = boost::asio;

constexpr std::chrono::seconds request_timeout{10};
constexpr std::chrono::seconds write_timeout{30};
constexpr std::chrono::seconds shutdown_timeout{1};
constexpr std::chrono::seconds poll_interval{1};

/// What `make` returns, or a refusal with what it throws.
std::optional<HttpResponse> or_refusal(const HttpResponse::Deferred& make) {
  try {
    return make();
  } catch (const UsageError& error) {
    return HttpResponse{400, std::string(error.what()) + '\n'};
  } catch (const std::exception& error) {
    return HttpResponse{500, std::string(error.what()) + '\n'};
  }
}

struct StreamPart {
  std::optional<HttpBody> body;  ///< None at the end.
  bool failed = false;
};

StreamPart next_part(const HttpResponse::Stream& stream) {
  try {
    return {stream()};
  } catch (const std::exception& error) {
    static log::Throttle failures;
    failures.write(log::Level::warning,
                   fmt::format("HTTP: a response broke off: {}", error.what()));
    return {.failed = true};
  }
}

}  // namespace

HttpConnection::HttpConnection(asio::ip::tcp::socket socket, std::string client_address,
                               const std::optional<TlsContext>& tls, const Shared& shared)
    : shared_(shared),
      client_address_(std::move(client_address)),
      socket_(std::move(socket), tls),
      timer_(*shared.io) {}

void HttpConnection::start() {
  set_timer(request_timeout, &HttpConnection::close);
  socket_.open([self = shared_from_this()](bool ok, std::size_t) {
    ok && !self->is_closed_ ? self->await_request() : self->close();
  });
}

void HttpConnection::close() {
  is_closed_ = true;
  resume_ = nullptr;
  clear_timer();
  socket_.close();
}

void HttpConnection::await_request() {
  parser_.emplace();
  // A TLS handshake counts towards the first request's time.
  set_timer(waiting_since_ + request_timeout - Clock::now(), &HttpConnection::on_request_timeout);
  read_request();
}

void HttpConnection::on_request_timeout() {
  if (!parser_->has_begun()) return close();
  is_late_ = true;
  set_timer(shutdown_timeout, &HttpConnection::close);
  socket_.cancel();
}

void HttpConnection::read_request() {
  auto parsed = is_late_
                    ? ParsedRequest{.refusal = HttpResponse{408, "the request took too long\n"}}
                    : parser_->parse(input_);
  if (!parsed) {
    return socket_.read_some(read_buffer_, [self = shared_from_this()](bool ok, std::size_t size) {
      if (self->is_closed_ || !(ok || self->is_late_)) return self->close();
      self->input_.append(self->read_buffer_.data(), size);
      self->read_request();
    });
  }
  clear_timer();
  parsed_ = std::move(*parsed);
  if (parsed_.refusal) return respond(*parsed_.refusal);

  parsed_.request.client_address = client_address_;
  // Only this thread may hold the connection, since the last holder destroys it.
  parsed_.request.wake = [io = shared_.io, weak = weak_from_this(),
                          is_posted = std::make_shared<std::atomic<bool>>(false)] {
    if (is_posted->exchange(true)) return;
    asio::post(*io, [weak, is_posted] {
      *is_posted = false;
      if (const auto self = weak.lock()) self->wake();
    });
  };
  respond(*or_refusal([&] { return shared_.handler(parsed_.request); }));
}

void HttpConnection::respond(HttpResponse response) {
  response_ = std::move(response);
  if (response_.for_viewer && !std::exchange(is_viewer_, true)) shared_.on_reclassified(*this);
  if (is_closed_) return;
  if (response_.deferred) return poll_deferred();

  if (response_.stream) parsed_.keeps_alive = false;
  std::string head = format_head(response_, parsed_);
  if (parsed_.request.method == "HEAD") {
    return send(std::move(head), {}, {}, &HttpConnection::end_response);
  }
  send_part(std::move(head), std::move(response_.body),
            response_.stream ? &HttpConnection::poll_stream : &HttpConnection::end_response);
}

template <class Work, class Next>
void HttpConnection::call_route(Work work, Next next) {
  is_woken_ = false;
  if (response_.pool == nullptr) return next(work());
  // The guard keeps a server that is stopping from ending before the job has.
  response_.pool->post([work, next, self = shared_from_this(),
                        guard = asio::make_work_guard(*shared_.io)]() mutable {
    auto result = self->is_closed_ ? decltype(work()){} : work();
    asio::post(guard.get_executor(),
               [next, result = std::move(result), self = std::move(self)]() mutable {
                 if (!self->is_closed_) next(std::move(result));
               });
  });
}

void HttpConnection::poll_deferred() {
  call_route([this] { return or_refusal(response_.deferred); },
             [this](std::optional<HttpResponse> response) {
               response ? respond(std::move(*response)) : suspend(&HttpConnection::poll_deferred);
             });
}

void HttpConnection::poll_stream() {
  call_route([this] { return next_part(response_.stream); },
             [this](StreamPart part) {
               if (part.failed) return close();
               if (!part.body) {
                 return send(is_chunked(response_, parsed_) ? "0\r\n\r\n" : "", {}, {},
                             &HttpConnection::end_response);
               }
               if (!part.body->bytes().empty()) {
                 return send_part({}, std::move(*part.body), &HttpConnection::poll_stream);
               }
               suspend(&HttpConnection::poll_stream);
             });
}

void HttpConnection::send_part(std::string head, HttpBody part, Member next) {
  const bool is_chunk = is_chunked(response_, parsed_) && !part.bytes().empty();
  if (is_chunk) head += fmt::format("{:x}\r\n", part.bytes().size());
  send(std::move(head), std::move(part), is_chunk ? "\r\n" : "", next);
}

void HttpConnection::send(std::string before, HttpBody body, std::string_view after, Member next) {
  sending_before_ = std::move(before);
  sending_body_ = std::move(body);
  set_timer(write_timeout, &HttpConnection::close);
  socket_.write({sending_before_, sending_body_.bytes(), after},
                [self = shared_from_this(), next](bool ok, std::size_t) {
                  if (!ok || self->is_closed_) return self->close();
                  self->clear_timer();
                  self->sending_body_ = {};
                  std::invoke(next, *self);
                });
}

void HttpConnection::end_response() {
  response_ = {};
  waiting_since_ = Clock::now();
  if (parsed_.keeps_alive) return await_request();
  set_timer(shutdown_timeout, &HttpConnection::close);
  socket_.shut_down(read_buffer_,
                    [self = shared_from_this()](bool, std::size_t) { self->close(); });
}

void HttpConnection::suspend(Member next) {
  // A client may end its side once it has asked, and still expect an answer that comes soon.
  const bool may_be_abandoned = is_streaming() || Clock::now() - waiting_since_ > poll_interval;
  if (may_be_abandoned && socket_.client_has_left()) return close();
  resume_ = next;
  set_timer(is_woken_ ? Duration::zero() : poll_interval, &HttpConnection::wake);
}

void HttpConnection::wake() {
  is_woken_ = true;
  if (resume_ == nullptr) return;
  clear_timer();
  std::invoke(std::exchange(resume_, nullptr), *this);
}

void HttpConnection::set_timer(Duration delay, Member next) {
  const Clock::time_point due = Clock::now() + delay;
  timer_.expires_at(due);
  timer_.async_wait([self = shared_from_this(), due, next](const boost::system::error_code& error) {
    // A wait that has already run out is not cancelled when the timer is set again.
    if (!error && self->timer_.expiry() == due) std::invoke(next, *self);
  });
}

void HttpConnection::clear_timer() { timer_.expires_at(Clock::time_point::max()); }

}  // namespace cutwater::daemon
