#include "output/events/mqtt_spool.hpp"

#include <atomic>
#include <fstream>
#include <stop_token>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>

#include "core/base/atomic_file.hpp"
#include "core/base/log.hpp"
#include "output/fanout/reporter.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

/// A crash loses at most this much. A working broker takes most events before they are saved.
constexpr Duration save_interval = 200ms;

constexpr std::string_view name_prefix = "mqtt-";

std::string folder_name(const MqttSettings& settings) {
  return fmt::format("{}{}@{}-{}", name_prefix, settings.instance, settings.host, settings.port);
}

/// Each line, split at its first space. A last line that a crash cut short is left out.
std::vector<std::pair<std::string, std::string>> read_pairs(const std::filesystem::path& path) {
  std::vector<std::pair<std::string, std::string>> pairs;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line) && !file.eof();) {
    const std::size_t space = line.find(' ');
    if (space != std::string::npos)
      pairs.emplace_back(line.substr(0, space), line.substr(space + 1));
  }
  return pairs;
}

/// A broker hangs up on a malformed topic, so one from a damaged file would block all the rest.
bool is_plain_topic(std::string_view topic) {
  return !topic.empty() && topic.size() < 1000 &&
         std::ranges::all_of(
             topic,
             [](char c) {
               return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
                      std::string_view("/_-.").find(c) != std::string_view::npos;
             });
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  AtomicFile file(path, /*overwrite=*/true);
  file.open().append(content);
  file.publish();
}

/// None if another process has it, or has taken it over.
std::optional<Descriptor> try_to_lock(const std::filesystem::path& folder) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock.get() < 0 && errno == ENOENT) return std::nullopt;
  if (lock.get() < 0) throw_errno("open " + folder.string());
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return lock;
}

}  // namespace

class MqttSpool::Worker {
 public:
  Worker(std::filesystem::path folder, std::shared_ptr<MqttOutbox> outbox,
         const std::set<std::string>& cameras)
      : folder_(std::move(folder)), outbox_(std::move(outbox)) {
    try {
      lock_folder();
      find_predecessors(cameras);
      load();
    } catch (const Error& error) {
      log_.failed(error);
    }
  }

  void run() {
    Duration pause = save_interval;
    for (bool goes_on = true; goes_on;) {
      goes_on = sleep_until(Clock::now() + pause, stop.get_token());
      try {
        if (lock_.get() < 0) {
          lock_folder();
          load_events(folder_);
        }
        save(/*is_last=*/!goes_on);
        log_.recovered();
        pause = save_interval;
      } catch (const Error& error) {
        pause = log_.failed(error);
        must_rewrite_ = true;
      }
    }
  }

  std::stop_source stop;
  std::atomic<bool> is_discarded = false;

 private:
  void lock_folder() {
    make_private_folder(folder_);
    auto lock = try_to_lock(folder_);
    if (!lock) {
      throw Error(fmt::format("another cutwater uses {}; give each its own events.mqtt.instance",
                              folder_.string()));
    }
    lock_ = std::move(*lock);
  }

  void find_predecessors(const std::set<std::string>& cameras) {
    const auto is_ours = [&](const auto& line) { return cameras.contains(line.first); };
    std::error_code unreadable;
    for (const auto& entry :
         std::filesystem::directory_iterator(folder_.parent_path(), unreadable)) {
      const std::filesystem::path& other = entry.path();
      if (other == folder_ || !other.filename().string().starts_with(name_prefix)) continue;
      const auto topics = read_pairs(other / "topics");
      if (std::ranges::none_of(topics, is_ours)) continue;
      auto lock = try_to_lock(other);
      if (!lock) continue;
      if (std::ranges::all_of(topics, is_ours)) {
        predecessors_.emplace(other, std::move(*lock));
      } else if (!read_pairs(other / "events").empty()) {
        log::warning(
            "the MQTT events in {} wait for the cutwater that left them, since it had other "
            "cameras too",
            other.string());
      }
    }
  }

  void load() {
    std::vector<std::filesystem::path> folders{folder_};
    for (const auto& [folder, lock] : predecessors_) folders.push_back(folder);
    std::map<std::string, MqttOutbox::RetainedValues> cameras;
    for (const std::filesystem::path& folder : folders) {
      load_events(folder);
      for (const char* name : {"deleted", "topics"}) {
        for (const auto& [camera, topic] : read_pairs(folder / name)) {
          if (is_plain_topic(topic)) cameras[camera][topic] = std::nullopt;
        }
      }
    }
    for (const auto& [camera, topics] : cameras) outbox_->declare(camera, topics);
  }

  void load_events(const std::filesystem::path& folder) {
    for (auto& [topic, payload] : read_pairs(folder / "events")) {
      if (is_plain_topic(topic)) outbox_->add_event(std::move(topic), std::move(payload));
    }
  }

  void save(bool is_last) {
    if (is_last && is_discarded) {
      for (const char* name : {"events", "topics", "deleted"}) replace_file(folder_ / name, "");
      return;
    }
    auto topics = outbox_->topics();
    if (must_rewrite_ || topics != saved_topics_) {
      std::string kept, deleted;
      for (const auto& [topic, use] : topics) {
        (use.is_being_deleted ? deleted : kept) += fmt::format("{} {}\n", use.camera, topic);
      }
      replace_file(folder_ / "deleted", deleted);
      replace_file(folder_ / "topics", kept);
      saved_topics_ = std::move(topics);
    }
    // New events are appended, so that a long outage does not rewrite a large file for each.
    const bool has_stale_lines = saved_lines_ > 2 * MqttOutbox::capacity ||
                                 (saved_lines_ > 0 && (is_last || !outbox_->has_events()));
    save_events(must_rewrite_ || has_stale_lines);
    must_rewrite_ = false;
    std::error_code unremoved;  // Its events then come twice, as QoS 1 allows.
    for (const auto& [folder, lock] : std::exchange(predecessors_, {}))
      std::filesystem::remove_all(folder, unremoved);
  }

  void save_events(bool rewrite) {
    const auto events = outbox_->events_after(rewrite ? 0 : saved_serial_);
    std::string lines;
    for (const MqttMessage& event : events) lines += event.topic + ' ' + event.payload + '\n';
    if (rewrite) {
      replace_file(folder_ / "events", lines);
      saved_lines_ = 0;
    } else if (!lines.empty()) {
      File file = File::open_or_create(folder_ / "events");
      file.append(lines);
      file.sync();
    }
    saved_lines_ += events.size();
    if (!events.empty()) saved_serial_ = events.back().serial;
  }

  const std::filesystem::path folder_;
  const std::shared_ptr<MqttOutbox> outbox_;
  Descriptor lock_{-1};
  /// Locked, and deleted once their contents have been saved here.
  std::map<std::filesystem::path, Descriptor> predecessors_;
  FailureLog log_{"saving MQTT's queue"};
  bool must_rewrite_ = true;
  std::map<std::string, MqttOutbox::TopicUse> saved_topics_;
  std::uint64_t saved_serial_ = 0;
  std::size_t saved_lines_ = 0;
};

MqttSpool::MqttSpool(const std::filesystem::path& state_dir, const MqttSettings& settings,
                     std::shared_ptr<MqttOutbox> outbox, const std::set<std::string>& cameras)
    : worker_(
          std::make_shared<Worker>(state_dir / folder_name(settings), std::move(outbox), cameras)),
      thread_([worker = worker_] { worker->run(); }) {}

MqttSpool::~MqttSpool() {
  worker_->stop.request_stop();
  thread_.wait_until(Clock::now() + 500ms);
}

void MqttSpool::discard() { worker_->is_discarded = true; }

}  // namespace cutwater::output
