#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace cutwater {

/// Tells subscribers that something has changed, so that they need no thread to wait for it. Any
/// thread may call it.
class Notifier {
 public:
  using Callback = std::function<void()>;
  /// The subscription ends with its last copy. It may outlive the notifier.
  using Subscription = std::shared_ptr<const Callback>;

  /// `callback` runs on the notifying thread, so it must return at once and not call this object.
  [[nodiscard]] Subscription subscribe(Callback callback) {
    auto subscription = std::make_shared<const Callback>(std::move(callback));
    const std::lock_guard lock(mutex_);
    std::erase_if(subscribers_, [](const auto& subscriber) { return subscriber.expired(); });
    subscribers_.push_back(subscription);
    return subscription;
  }

  void notify() const {
    const std::lock_guard lock(mutex_);
    for (const auto& subscriber : subscribers_) {
      if (const Subscription callback = subscriber.lock()) (*callback)();
    }
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<const Callback>> subscribers_;
};

}  // namespace cutwater
