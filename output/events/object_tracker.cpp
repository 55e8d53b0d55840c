#include "output/events/object_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include <fmt/core.h>

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

/// A younger track may be noise or a fragment, so it does not count as hidden behind another.
constexpr Duration established_after = 300ms;
/// Seconds over which speed is averaged, and over which a remembered size shrinks.
constexpr double velocity_smoothing = 0.5;
constexpr double size_memory = 2;
/// How far an object may stray from its prediction, as shares of the picture: at once, and for each
/// second unseen.
constexpr double base_slack = 0.01;
constexpr double slack_per_second = 0.08;

/// Enough to give the exact number of pixels, even in the largest picture.
constexpr int area_decimals = 8;

double width_of(const Box& box) { return box.x1 - box.x0; }
double height_of(const Box& box) { return box.y1 - box.y0; }
double area_of(const Box& box) { return width_of(box) * height_of(box); }
Point centre_of(const Box& box) { return {(box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2}; }

double overlap_of(const Box& a, const Box& b) {
  return std::max(0.0, std::min(a.x1, b.x1) - std::max(a.x0, b.x0)) *
         std::max(0.0, std::min(a.y1, b.y1) - std::max(a.y0, b.y0));
}

}  // namespace

Box ObjectTracker::Trajectory::predict(Duration time) const {
  const double elapsed = to_seconds(time - last_measured);
  const Point at{centre.x + velocity.x * elapsed, centre.y + velocity.y * elapsed};
  return {at.x - width / 2, at.y - height / 2, at.x + width / 2, at.y + height / 2};
}

void ObjectTracker::Trajectory::measure(const Box& box, Duration time) {
  const double elapsed = to_seconds(time - last_measured);
  const Point at = centre_of(box);
  if (elapsed > 0) {
    const double age = to_seconds(time - first_seen);
    const double weight = std::min(1.0, elapsed / std::min(age, velocity_smoothing));
    velocity.x += weight * ((at.x - centre.x) / elapsed - velocity.x);
    velocity.y += weight * ((at.y - centre.y) / elapsed - velocity.y);
  }
  const double kept = std::exp(-elapsed / size_memory);
  width = std::max(width_of(box), width * kept);
  height = std::max(height_of(box), height * kept);
  centre = at;
  last_measured = time;
}

double ObjectTracker::Trajectory::cost_of(const Box& box, Duration time) const {
  const double unseen = to_seconds(time - last_measured);
  const Box expected = predict(time);
  const auto reach = [&](double own_size, double other_size, double speed) {
    return (own_size + other_size) / 2 + base_slack +
           (slack_per_second + std::abs(speed) / 2) * unseen;
  };
  const Point from = centre_of(expected);
  const Point to = centre_of(box);
  const double distance = std::hypot((to.x - from.x) / reach(width, width_of(box), velocity.x),
                                     (to.y - from.y) / reach(height, height_of(box), velocity.y));
  if (distance > 1) return std::numeric_limits<double>::infinity();
  const auto [smaller, larger] = std::minmax({area_of(expected), area_of(box)});
  // The last term keeps a track that is long lost, whose reach is wide, from taking another's box.
  return distance + (1 - smaller / larger) / 2 + unseen / to_seconds(max_occlusion) / 2;
}

std::vector<int> ObjectTracker::match(const std::vector<Component>& components,
                                      Duration time) const {
  std::vector<std::tuple<double, int, int>> candidates;
  for (int track = 0; track < std::ssize(tracks_); ++track) {
    for (int component = 0; component < std::ssize(components); ++component) {
      const double cost = tracks_[track].cost_of(components[component].box, time);
      if (std::isfinite(cost)) candidates.emplace_back(cost, track, component);
    }
  }
  std::ranges::sort(candidates);
  std::vector<int> matches(components.size(), -1);
  std::vector<bool> is_taken(tracks_.size());
  for (const auto& [cost, track, component] : candidates) {
    if (is_taken[track] || matches[component] >= 0) continue;
    is_taken[track] = true;
    matches[component] = track;
  }
  return matches;
}

/// Whether the box has swallowed a track of a similar size, which has no component of its own.
bool ObjectTracker::hides_another(const Box& box, const Trajectory& own,
                                  const std::vector<int>& matches, Duration time) const {
  for (int index = 0; index < std::ssize(tracks_); ++index) {
    const Trajectory& other = tracks_[index];
    const Box expected = other.predict(time);
    if (other.last_measured - other.first_seen >= established_after &&
        overlap_of(expected, box) > area_of(expected) / 2 &&
        area_of(expected) > own.width * own.height / 4 && std::ranges::count(matches, index) == 0) {
      return true;
    }
  }
  return false;
}

FrameObjects ObjectTracker::update(const Timing& timing, const Components& components) {
  const Duration time = timing.time;
  // By the frame before, so that a camera slower than `max_occlusion` is still followed.
  std::erase_if(tracks_, [&](const Trajectory& track) {
    return timing.after_reconnect || last_time_ - track.last_measured > max_occlusion;
  });
  last_time_ = time;

  FrameObjects result{timing, ++frames_, components.trusted};
  const std::vector<int> matches = match(components.list, time);
  std::vector<Trajectory> fresh;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const Box& box = components.list[i].box;
    Trajectory& track =
        matches[i] >= 0
            ? tracks_[matches[i]]
            : fresh.emplace_back(Trajectory{++last_id_, centre_of(box), {}, 0, 0, time, time});
    // While two are merged, both go on by their own speeds, which tell them apart afterwards.
    const bool coasts = matches[i] >= 0 && time - track.last_measured < max_occlusion &&
                        overlap_of(track.predict(time), box) > track.width * track.height / 2 &&
                        hides_another(box, track, matches, time);
    if (!coasts) track.measure(box, time);
    result.objects.push_back({track.id, components.list[i]});
  }
  tracks_.insert(tracks_.end(), fresh.begin(), fresh.end());

  // Noise could otherwise leave thousands of lost tracks to be compared with every component.
  constexpr std::size_t max_tracks = 512;
  if (tracks_.size() > max_tracks) {
    std::ranges::stable_sort(tracks_, std::greater{}, &Trajectory::last_measured);
    tracks_.resize(max_tracks);
  }
  return result;
}

std::string to_json(const FrameObjects& objects, TimeField field) {
  std::string list;
  for (const auto& [id, component] : objects.objects) {
    list += fmt::format(R"({}{{"id":{},"box":{},"area":{}}})", list.empty() ? "" : ",", id,
                        json_box(component.box), json_number(component.area, area_decimals));
  }
  return fmt::format(R"({{{},"frame":{},"trusted":{},"objects":[{}]}})",
                     json_time(field, objects.timing.wall, objects.timing.time), objects.frame,
                     objects.trusted, list);
}

}  // namespace cutwater::output
