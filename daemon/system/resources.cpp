#include "daemon/system/resources.hpp"

#include <cstdlib>
#include <filesystem>
#include <new>
#include <span>
#include <system_error>

#include <glib.h>
#include <sys/resource.h>

#include "core/base/error.hpp"
#include "core/base/log.hpp"
#include "daemon/commands/command_line.hpp"

namespace cutwater::daemon {
namespace {

constexpr const char* out_of_memory =
    "out of memory: run fewer or smaller cameras, or raise the limit (ulimit -v, or LimitAS=)";
constexpr const char* out_of_threads =
    "cannot start a thread: raise the limit on tasks (ulimit -u, or TasksMax=) or on memory "
    "(ulimit -v, or LimitAS=)";
constexpr const char* raise_descriptors = "raise the limit (ulimit -Hn, or LimitNOFILE=)";

/// A `bad_alloc` with a readable message that needs no memory.
struct OutOfMemory : std::bad_alloc {
  const char* what() const noexcept override { return out_of_memory; }
};

std::string out_of_descriptors() {
  return fmt::format("all {} file descriptors are in use: {}", descriptor_limit(),
                     raise_descriptors);
}

/// Null unless the error comes from the limit on memory or threads.
const char* shortage_behind(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return out_of_memory;
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  const bool no_thread =
      system != nullptr && system->code() == std::errc::resource_unavailable_try_again;
  return no_thread ? out_of_threads : nullptr;
}

/// Other threads still run, so no destructor may.
[[noreturn]] void stop_now(std::string_view cause) {
  try {
    log::error("stopping: {}", cause);
    log::flush();
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "cutwater: %s\n", out_of_memory);
  }
  std::_Exit(exit_failed);
}

/// GLib's fatal errors carry nothing but their text.
std::string cause_of_glib_error(std::string_view message) {
  const auto says = [&](std::string_view words) { return message.find(words) != message.npos; };
  if (says("Too many open files")) return out_of_descriptors();
  if (says("Error creating thread")) return out_of_threads;
  if (says("failed to allocate")) return out_of_memory;
  return std::string(message);
}

GLogWriterOutput log_glib_message(GLogLevelFlags level, const GLogField* fields, gsize count,
                                  gpointer /*unused*/) noexcept {
  std::string_view domain = "GLib";
  std::string_view message;
  for (const GLogField& field : std::span(fields, count)) {
    const std::string_view key = field.key;
    if (key == "GLIB_DOMAIN") domain = static_cast<const char*>(field.value);
    if (key == "MESSAGE") message = static_cast<const char*>(field.value);
  }
  if ((level & G_LOG_LEVEL_ERROR) != 0) stop_now(cause_of_glib_error(message));
  if ((level & (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING)) != 0) {
    static log::Throttle throttle(std::chrono::seconds(1));
    const char* severity = (level & G_LOG_LEVEL_CRITICAL) != 0 ? "CRITICAL" : "WARNING";
    throttle.write(log::Level::warning, fmt::format("{}-{}: {}", domain, severity, message));
  }
  return G_LOG_WRITER_HANDLED;
}

}  // namespace

void explain_shortages() {
  std::set_new_handler([] { throw OutOfMemory(); });
  g_log_set_writer_func(log_glib_message, nullptr, nullptr);
  static const std::terminate_handler report_and_abort = std::set_terminate([] {
    try {
      if (const auto uncaught = std::current_exception()) std::rethrow_exception(uncaught);
    } catch (const std::exception& error) {
      if (const char* shortage = shortage_behind(error)) stop_now(shortage);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the standard handler names its type.
    }
    log::flush();
    report_and_abort();
  });
}

std::string describe(const std::exception& error) {
  const char* shortage = shortage_behind(error);
  return shortage != nullptr ? shortage : error.what();
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void require_descriptors(std::size_t cameras) {
  constexpr std::size_t for_the_daemon = 48;
  constexpr std::size_t for_each_camera = 2;
  const std::size_t least = for_the_daemon + for_each_camera * cameras;
  if (descriptor_limit() >= least) return;
  throw Error(
      fmt::format("this config needs at least {} file descriptors, and may open only {}: {}", least,
                  descriptor_limit(), raise_descriptors));
}

void warn_if_descriptors_run_low() {
  const std::size_t open = open_descriptors();
  const std::size_t limit = descriptor_limit();
  if (open < limit - limit / 10) return;
  static log::Throttle throttle(std::chrono::minutes(10));
  throttle.write(log::Level::warning,
                 fmt::format("{} of {} file descriptors are in use, so cameras, viewers and "
                             "recordings may fail: {}",
                             open, limit, raise_descriptors));
}

std::size_t descriptor_limit() {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

std::size_t open_descriptors() {
  std::error_code error;
  const std::filesystem::directory_iterator entries("/proc/self/fd", error);
  if (error == std::errc::too_many_files_open) return descriptor_limit();
  return std::distance(entries, {});
}

}  // namespace cutwater::daemon
