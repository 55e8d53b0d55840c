#include "stages/privacy/people/look_queue.hpp"

#include <algorithm>
#include <utility>

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/cores.hpp"

namespace cutwater {
namespace {

using namespace std::chrono_literals;

/// A request that has not been asked about for this long is passed over.
constexpr Duration absent_after = 2s;

}  // namespace

/// The queue's mutex guards it.
struct LookQueue::Look {
  bool blocking;
  Clock::time_point turn, last_asked;
  std::vector<Task> tasks;
  std::size_t started = 0, finished = 0;
  Answer answer;
  std::exception_ptr failure;
  std::promise<Answer> promise;

  bool all_started() const { return started > 0 && started == tasks.size(); }
};

LookQueue::Limits LookQueue::Limits::live() {
  const int cores = usable_cores();
  return {.threads = std::clamp(cores * 3 / 4, 1, 32), .budget = std::min(cores / 8.0, 1.0)};
}

LookQueue::Limits LookQueue::Limits::offline() {
  return {.threads = std::min(usable_cores(), 32), .budget = 1};
}

LookQueue::LookQueue(std::shared_ptr<const PersonDetector> detector, Limits limits)
    : limits_(limits), detector_(std::move(detector)) {
  for (int i = 0; i < limits.threads; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

void LookQueue::set_detector(std::shared_ptr<const PersonDetector> detector) {
  const std::lock_guard lock(mutex_);
  detector_.swap(detector);
}

LookQueue::Request LookQueue::enqueue(Priority priority) {
  const auto now = Clock::now();
  const bool blocking = priority == Priority::blocking;
  auto request =
      std::make_shared<Look>(Look{blocking, priority == Priority::routine ? now + 1min : now, now});
  const auto comes_later = [&](const std::weak_ptr<Look>& entry) {
    const Request other = entry.lock();
    return other && std::pair(!other->blocking, other->turn) > std::pair(!blocking, request->turn);
  };
  const std::lock_guard lock(mutex_);
  std::erase_if(looks_, [](const std::weak_ptr<Look>& entry) { return entry.expired(); });
  looks_.insert(std::ranges::find_if(looks_, comes_later), request);
  return request;
}

bool LookQueue::is_due(const Request& request) {
  const auto now = Clock::now();
  // One look more than can run, so that no thread waits for a camera's next frame.
  const int room = (request->blocking ? limits_.threads : 1) + 1;
  const std::lock_guard lock(mutex_);
  request->last_asked = now;
  int ahead = 0;
  for (const auto& entry : looks_) {
    const Request other = entry.lock();
    if (other == request || ahead == room) break;
    if (other && (!other->tasks.empty() || now - other->last_asked < absent_after)) ++ahead;
  }
  return ahead < room;
}

std::future<LookQueue::Answer> LookQueue::start(const Request& request, std::vector<Task> tasks) {
  const std::lock_guard lock(mutex_);
  request->answer.resize(tasks.size());
  request->tasks = std::move(tasks);
  changed_.notify_all();
  return request->promise.get_future();
}

void LookQueue::work(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "find-people");
  // Frames come first. Linux keeps a nice value for each thread.
  setpriority(PRIO_PROCESS, gettid(), std::max(getpriority(PRIO_PROCESS, gettid()), 5));
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const Clock::time_point budget_from = budget_from_;
    const auto has_news = [&] { return next_runnable() || budget_from_ != budget_from; };
    if (const Request look = next_runnable()) {
      run_next_task(look, lock);
    } else if (budget_from > Clock::now() && budget_from != Clock::time_point::max()) {
      changed_.wait_until(lock, stop, budget_from, has_news);
    } else {
      changed_.wait(lock, stop, has_news);
    }
  }
}

LookQueue::Request LookQueue::next_runnable() {
  const bool in_budget = Clock::now() >= budget_from_;
  for (const auto& entry : looks_) {
    Request look = entry.lock();
    if (look && !look->tasks.empty() && (look->blocking || in_budget)) return look;
  }
  return nullptr;
}

void LookQueue::run_next_task(const Request& look, std::unique_lock<std::mutex>& lock) {
  const std::size_t index = look->started++;
  if (look->all_started()) {
    std::erase_if(looks_, [&](const std::weak_ptr<Look>& entry) { return entry.lock() == look; });
  }
  if (!look->blocking) budget_from_ = Clock::time_point::max();
  const auto detector = detector_;
  const Task task = std::move(look->tasks[index]);
  lock.unlock();

  const auto began = Clock::now();
  std::vector<Detection> people;
  std::exception_ptr failure;
  try {
    people = find_people(*detector, task.picture, task.tile);
  } catch (...) {
    failure = std::current_exception();
  }

  lock.lock();
  if (!look->blocking) {
    budget_from_ = began + from_seconds(to_seconds(Clock::now() - began) / limits_.budget);
    changed_.notify_all();
  }
  look->answer[index] = std::move(people);
  if (failure) look->failure = failure;
  if (++look->finished < look->tasks.size()) return;
  if (look->failure) {
    look->promise.set_exception(look->failure);
  } else {
    look->promise.set_value(std::move(look->answer));
  }
}

}  // namespace cutwater
