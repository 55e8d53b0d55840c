#include "pipeline/picture_tap.hpp"

#include <algorithm>
#include <utility>

namespace cutwater {

struct PictureTap::Order {
  View view;
  Memory memory;
  std::function<void()> on_ready;
  std::optional<Picture> picture;
};

std::shared_ptr<PictureTap::Order> PictureTap::order(View view, Memory memory,
                                                     std::function<void()> on_ready) {
  auto order = std::make_shared<Order>(Order{view, memory, std::move(on_ready)});
  const std::lock_guard lock(mutex_);
  std::erase_if(waiting_, [](const auto& other) { return other.expired(); });
  waiting_.push_back(order);
  return order;
}

std::optional<Picture> PictureTap::picture_for(const Order& order) const {
  const std::lock_guard lock(mutex_);
  return order.picture;
}

bool PictureTap::has_orders() const {
  const std::lock_guard lock(mutex_);
  return !std::ranges::all_of(waiting_, &std::weak_ptr<Order>::expired);
}

void PictureTap::add_wanted(Wanted& wanted) const {
  const std::lock_guard lock(mutex_);
  for (const auto& waiting : waiting_) {
    if (const auto order = waiting.lock()) wanted(order->view, order->memory) = true;
  }
}

void PictureTap::on_result(const Result& result) {
  const std::lock_guard lock(mutex_);
  if (result.timing.arrived < skip_before_) return;
  std::erase_if(waiting_, [&](const auto& waiting) {
    const auto order = waiting.lock();
    if (!order) return true;
    order->picture = result.pictures(order->view, order->memory);
    if (order->picture) order->on_ready();
    return order->picture.has_value();
  });
}

void PictureTap::skip_frames_on_their_way() {
  const std::lock_guard lock(mutex_);
  skip_before_ = Clock::now();
}

void PictureTap::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (const auto& waiting : std::exchange(waiting_, {})) {
    if (const auto order = waiting.lock()) order->on_ready();
  }
}

bool PictureTap::closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

}  // namespace cutwater
