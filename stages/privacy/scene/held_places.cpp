#include "stages/privacy/scene/held_places.hpp"

#include <algorithm>
#include <cmath>

#include "stages/privacy/boxes.hpp"

namespace cutwater {
namespace {

using Reason = HeldPlace::Reason;

constexpr std::size_t max_places = 256;
constexpr float certain_score = 0.9F;

// The likeness under which a place has changed. The less the detector can be relied on to find
// someone who has only shifted, the greater the change must be.
constexpr double changed_for_passer_by = 0.97;
constexpr double changed_for_person = 0.9;
constexpr double changed_for_unseen = 0.5;

// The empty looks in a row that release a place where someone was found. A restored place needs
// more, since there is no change to be seen in it.
constexpr int empty_looks_if_changed = 2;
constexpr int empty_looks_if_restored = 4;

/// The detector's boxes tend to cut off hair and hands.
Box padded(const Box& box) { return within(box, {-0.08, -0.06, 1.08, 1.02}); }

/// Whether the mask will follow this person without help.
bool is_foreground(const Box& person, const Thumbnail& now) {
  const Box head = within(person, {0.2, 0, 0.8, 0.2});
  return now.foreground_share(person) > 0.4 && now.foreground_share(head) > 0.3;
}

std::vector<Detection> largest_first(std::vector<Detection> people) {
  std::ranges::stable_sort(people, std::ranges::greater{},
                           [](const Detection& person) { return area_of(person.box); });
  return people;
}

}  // namespace

double HeldPlaces::Entry::likeness_now(const Thumbnail& now) const {
  // The size alone counts, since infrared can turn dark clothes bright.
  return std::max(std::abs(likeness(*occupied, now.scene_in(place.box))),
                  std::abs(likeness(*occupied, now.picture_in(place.box))));
}

bool HeldPlaces::Entry::has_changed(const Thumbnail& now) const {
  // A restored place has no earlier content to compare with. Empty looks count there only if the
  // detector was certain of the person, so that it would find them again.
  if (!occupied) return place.reason == Reason::certain_person;
  return likeness_now(now) < changed_below;
}

void HeldPlaces::Entry::start_watching(const Thumbnail& now, Duration time) {
  occupied = now.scene_in(place.box);
  changed_below = changed_for_unseen;
  last_seen = time;
  empty_looks = 0;
}

std::vector<HeldPlace> HeldPlaces::list() const {
  std::vector<HeldPlace> places(entries_.size());
  std::ranges::transform(entries_, places.begin(), &Entry::place);
  return places;
}

void HeldPlaces::restore(std::span<const HeldPlace> places) {
  for (const HeldPlace& place : places) add({.place = place});
}

void HeldPlaces::after_relearn(const Thumbnail& now, const Detections& detections, Duration time) {
  // The detector is weakest just when the light has gone, so an empty look releases nothing here.
  std::erase_if(entries_,
                [&](const Entry& entry) { return share_inside(entry.place.box, now.box) == 0; });
  for (Entry& entry : entries_) {
    const bool looks_the_same = entry.occupied && entry.likeness_now(now) >= changed_for_person;
    if (entry.place.reason == Reason::certain_person && !looks_the_same) {
      entry.place.reason = Reason::likely_person;
    }
    entry.start_watching(now, time);
  }
  hold_people(now, detections, time);
}

void HeldPlaces::after_look(const Thumbnail& now, const Detections& detections, Duration time) {
  for (Entry& entry : entries_) {
    const bool can_judge = entry.occupied || detections.searched;
    entry.empty_looks = can_judge && entry.has_changed(now) ? entry.empty_looks + 1 : 0;
    if (!entry.occupied && entry.empty_looks == 0) entry.start_watching(now, time);
  }
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.empty_looks >= (entry.occupied ? empty_looks_if_changed : empty_looks_if_restored);
  });
  hold_people(now, detections, time);
  std::erase_if(entries_, [&](const Entry& entry) {
    const Reason reason = entry.place.reason;
    const bool expires =
        reason == Reason::was_absorbed || (reason == Reason::likely_person && detections.searched);
    return expires && time - entry.last_seen >= unconfirmed_for;
  });
}

bool HeldPlaces::any_seems_vacant(const Thumbnail& now) const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return !entry.occupied || entry.has_changed(now); });
}

void HeldPlaces::hold_people(const Thumbnail& now, const Detections& detections, Duration time) {
  for (const Detection& person : largest_first(detections.in_scene)) {
    const Box box = padded(person.box);
    const Reason reason =
        person.score >= certain_score ? Reason::certain_person : Reason::likely_person;
    hold_person(now, person.box, {{box, reason}, now.scene_in(box), changed_for_person, time});
  }
  // Someone who moved slowly during the warm-up is in the scene only as a smear.
  for (const Detection& person : largest_first(detections.in_frame)) {
    if (is_foreground(person.box, now)) continue;
    const Box box = padded(person.box);
    hold_person(now, person.box,
                {{box, Reason::likely_person}, now.picture_in(box), changed_for_passer_by, time});
  }
}

void HeldPlaces::hold_person(const Thumbnail& now, const Box& person, const Entry& entry) {
  // Someone smaller gets a place of their own, which stays when the other has left.
  const auto known = std::ranges::find_if(entries_, [&](const Entry& other) {
    return share_inside(person, other.place.box) > 0.99 &&
           share_inside(other.place.box, person) > 0.5;
  });
  if (known == entries_.end()) return add(entry);
  known->place.reason = std::max(known->place.reason, entry.place.reason);
  known->last_seen = entry.last_seen;
  // They are still there, though they look different now.
  if (known->empty_looks > 0) known->start_watching(now, entry.last_seen);
  known->changed_below = std::max(known->changed_below, changed_for_person);
}

void HeldPlaces::add(const Entry& entry) {
  if (entries_.size() < max_places) return entries_.push_back(entry);
  // Beyond the limit, the last place grows instead. Its content is then unknown.
  entries_.back() = {
      .place = {bounding_box(entries_.back().place.box, entry.place.box), Reason::likely_person}};
}

}  // namespace cutwater
