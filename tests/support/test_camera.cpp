#include "tests/support/test_camera.hpp"

#include <thread>

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "core/base/error.hpp"
#include "tests/support/camera_feed.hpp"
#include "tests/support/port.hpp"

namespace cutwater::test {
namespace {

using SharedState = std::shared_ptr<TestCamera::State>;

constexpr const char* mount_point = "/stream";
constexpr const char* role = "viewer";

/// Connects a signal handler whose user data shares the camera's state.
template <class Handler>
void connect(gpointer object, const char* signal, Handler* handler, const SharedState& camera) {
  g_signal_connect_data(
      object, signal, G_CALLBACK(handler), new SharedState(camera),
      [](gpointer data, GClosure*) { delete static_cast<SharedState*>(data); }, GConnectFlags{});
}

void on_media(GstRTSPMediaFactory*, GstRTSPMedia* media, SharedState* camera) {
  feed(media, *camera);
}

/// A deaf camera holds the client's thread until either side hangs up.
GstRTSPStatusCode on_options(GstRTSPClient* client, GstRTSPContext*, SharedState* camera) {
  if (!(*camera)->current().faults.deaf) return GST_RTSP_STS_OK;
  GSocket* socket = gst_rtsp_connection_get_read_socket(gst_rtsp_client_get_connection(client));
  g_socket_condition_wait(socket, G_IO_IN, nullptr, nullptr);
  return GST_RTSP_STS_OK;
}

void on_reply(GstRTSPClient*, GstRTSPContext* context, GstRTSPMessage* reply, SharedState* camera) {
  if (reply->type == GST_RTSP_MESSAGE_RESPONSE &&
      reply->type_data.response.code == GST_RTSP_STS_UNAUTHORIZED &&
      gst_rtsp_message_get_header(context->request, GST_RTSP_HDR_AUTHORIZATION, nullptr, 0) ==
          GST_RTSP_OK) {
    ++(*camera)->failed_logins;
  }
}

/// Removes the client's sessions, so that UDP stops too. This is safe only on the client's thread.
void on_closed(GstRTSPClient* client, SharedState*) {
  GstRTSPSessionPool* pool = gst_rtsp_client_get_session_pool(client);
  GList* sessions = gst_rtsp_client_session_filter(client, nullptr, nullptr);
  for (GList* session = sessions; session != nullptr; session = session->next) {
    gst_rtsp_session_pool_remove(pool, GST_RTSP_SESSION(session->data));
  }
  g_list_free_full(sessions, g_object_unref);
  g_object_unref(pool);
}

void on_client(GstRTSPServer*, GstRTSPClient* client, SharedState* camera) {
  ++(*camera)->connections;
  connect(client, "pre-options-request", on_options, *camera);
  connect(client, "send-message", on_reply, *camera);
  connect(client, "closed", on_closed, *camera);
  GSocket* socket = gst_rtsp_connection_get_write_socket(gst_rtsp_client_get_connection(client));
  g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
}

void require_login(GstRTSPServer* server, const CameraOptions& options) {
  GstRTSPAuth* auth = gst_rtsp_auth_new();
  GstRTSPToken* token =
      gst_rtsp_token_new(GST_RTSP_TOKEN_MEDIA_FACTORY_ROLE, G_TYPE_STRING, role, nullptr);
  if (options.user.empty()) {
    gst_rtsp_auth_set_default_token(auth, token);
  } else if (options.digest) {
    gst_rtsp_auth_set_supported_methods(auth, GST_RTSP_AUTH_DIGEST);
    gst_rtsp_auth_add_digest(auth, options.user.c_str(), options.password.c_str(), token);
  } else {
    gchar* basic = gst_rtsp_auth_make_basic(options.user.c_str(), options.password.c_str());
    gst_rtsp_auth_add_basic(auth, basic, token);
    g_free(basic);
  }
  if (!options.certificate.empty()) {
    GTlsCertificate* certificate =
        g_tls_certificate_new_from_file(options.certificate.c_str(), nullptr);
    if (!certificate) throw Error("cannot load " + options.certificate.string());
    gst_rtsp_auth_set_tls_certificate(auth, certificate);
    g_object_unref(certificate);
  }
  gst_rtsp_server_set_auth(server, auth);
  gst_rtsp_token_unref(token);
  g_object_unref(auth);
}

}  // namespace

/// The listening server, with the thread that accepts connections. `stop` destroys it.
class TestCamera::Server {
 public:
  Server(int port, const SharedState& camera) {
    gst_rtsp_server_set_address(server_, "127.0.0.1");
    gst_rtsp_server_set_service(server_, std::to_string(port).c_str());
    require_login(server_, camera->options);
    connect(server_, "client-connected", on_client, camera);
    mount(camera);

    // A client that waits for a stalled camera's first frame must not hold up the next.
    GstRTSPThreadPool* threads = gst_rtsp_server_get_thread_pool(server_);
    gst_rtsp_thread_pool_set_max_threads(threads, -1);
    g_object_unref(threads);

    listener_ = gst_rtsp_server_create_source(server_, nullptr, nullptr);
    if (!listener_) throw Error(fmt::format("the test camera cannot listen on port {}", port));
    g_source_attach(listener_, context_);
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) g_main_context_iteration(context_, TRUE);
    });
  }

  ~Server() {
    thread_.request_stop();
    g_main_context_wakeup(context_);
    thread_.join();
    g_source_destroy(listener_);
    g_source_unref(listener_);
    hang_up();
    g_object_unref(server_);
    g_main_context_unref(context_);
  }

  /// Offers the camera's present clip to the clients that come from now on.
  void mount(const SharedState& camera) {
    GstRTSPMediaFactory* factory = gst_rtsp_media_factory_new();
    gst_rtsp_media_factory_set_launch(
        factory, feed_description(*camera->current().clip, camera->options).c_str());
    gst_rtsp_media_factory_add_role(factory, role, GST_RTSP_PERM_MEDIA_FACTORY_ACCESS,
                                    G_TYPE_BOOLEAN, TRUE, GST_RTSP_PERM_MEDIA_FACTORY_CONSTRUCT,
                                    G_TYPE_BOOLEAN, TRUE, nullptr);
    connect(factory, "media-configure", on_media, camera);
    GstRTSPMountPoints* mounts = gst_rtsp_server_get_mount_points(server_);
    gst_rtsp_mount_points_add_factory(mounts, mount_point, factory);
    g_object_unref(mounts);
  }

  /// Cuts the sockets, and leaves each client's own thread to notice and clean up.
  void hang_up() {
    const auto cut = [](GstRTSPServer*, GstRTSPClient* client, gpointer) {
      if (GstRTSPConnection* connection = gst_rtsp_client_get_connection(client)) {
        g_socket_shutdown(gst_rtsp_connection_get_read_socket(connection), TRUE, TRUE, nullptr);
      }
      return GST_RTSP_FILTER_KEEP;
    };
    gst_rtsp_server_client_filter(server_, cut, nullptr);
  }

 private:
  GMainContext* context_ = g_main_context_new();
  GstRTSPServer* server_ = gst_rtsp_server_new();
  GSource* listener_ = nullptr;
  std::jthread thread_;
};

TestCamera::TestCamera(std::shared_ptr<const Clip> clip, CameraOptions options)
    : port_(free_port()), state_(std::make_shared<State>()) {
  gst_init(nullptr, nullptr);
  state_->options = std::move(options);
  state_->content.clip = std::move(clip);
  start();
}

TestCamera::~TestCamera() = default;

std::string TestCamera::url() const {
  const char* scheme = state_->options.certificate.empty() ? "rtsp" : "rtsps";
  return fmt::format("{}://127.0.0.1:{}{}", scheme, port_, mount_point);
}

void TestCamera::stop() { server_.reset(); }

void TestCamera::start() {
  if (!server_) server_ = std::make_unique<Server>(port_, state_);
}

void TestCamera::hang_up() {
  if (server_) server_->hang_up();
}

void TestCamera::set_faults(const Faults& faults) {
  const std::lock_guard lock(state_->mutex);
  state_->content.faults = faults;
}

void TestCamera::set_clip(std::shared_ptr<const Clip> clip) {
  {
    const std::lock_guard lock(state_->mutex);
    state_->content.clip = std::move(clip);
  }
  if (server_) server_->mount(state_);
}

int TestCamera::connections() const { return state_->connections; }

long TestCamera::frames_sent() const { return state_->frames_sent; }

int TestCamera::failed_logins() const { return state_->failed_logins; }

}  // namespace cutwater::test
