#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/picture/geometry.hpp"

namespace cutwater {

class Setting;

/// What the rest of the program needs to know about a stage. A stage names the members that differ
/// from these defaults in a designated initializer, so a misspelt one does not compile.
struct StageProperties {
  /// The size of its output, and the part of the source that this shows.
  std::function<Viewport(const Viewport& input)> output = std::identity{};
  /// The part of the source that it does not cut away.
  Box kept_box;
  /// How far it can spread a pixel's content, in pixels. It adds to `Frame::spread`.
  int reach = 0;

  bool sets_mask = false;
  /// Whether it learns a picture of the empty scene, which it can pass on with the mask.
  bool learns_scene = false;
  /// Empty unless it reads the mask. Otherwise the subject of the error "... needs a mask".
  std::string_view needs_mask_for;
  bool needs_empty_scene = false;
  /// Whether it lists the mask's connected components.
  bool lists_objects = false;

  bool hides_foreground = false;
  /// Whether the scene that its mask comes from must be checked by the person detector.
  bool finds_people = false;
  bool hides_background = false;
  /// No mask, event or other pixel may depend on what is inside these.
  std::vector<Polygon> hidden_polygons;
  /// False if it changes no pixel outside `hidden_polygons`.
  bool changes_scene = true;

  /// Whether other settings can make it need much more memory.
  bool memory_depends_on_settings = false;
  /// Whether the program adds it by itself. Users cannot name it, and it needs next to no memory.
  bool implicit = false;
  /// If it shares its name with another stage, the key that users write to get this one.
  std::string_view selecting_key;

  bool hides_something() const {
    return hides_foreground || hides_background || !hidden_polygons.empty();
  }
};

/// Where a stage stands in a list that is being read, with the properties of its neighbours.
class StagePosition {
 public:
  using Neighbours = std::span<const StageProperties>;

  StagePosition(Neighbours all, std::size_t index, const Setting& setting)
      : all_(all), index_(index), setting_(setting) {}

  /// What the user wrote for this stage, to point errors at.
  const Setting& setting() const { return setting_; }

  Neighbours before() const { return all_.first(index_); }
  Neighbours after() const { return all_.subspan(index_ + 1); }
  Neighbours all() const { return all_; }

  /// The stage whose mask arrives here, or null.
  const StageProperties* mask_source() const;
  /// The later stages that get the mask that leaves this one.
  Neighbours mask_users() const;

  /// How far the earlier stages together can spread a pixel's content, if none resizes.
  int reach_before() const;
  /// The part of the source that the earlier stages leave.
  Box box_before() const;

 private:
  Neighbours all_;
  std::size_t index_;
  const Setting& setting_;
};

/// The polygons that any of these stages hide.
std::vector<Polygon> hidden_polygons(StagePosition::Neighbours stages);

/// The settings of one kind of stage. Every member is required, so that none is left out by a typo.
/// `link` runs once the whole list is read. It checks that the stage makes sense at its position,
/// and fills in the settings that follow from its neighbours.
template <class T>
concept StageSettings =
    std::regular<T> && requires(T stage, const Setting& setting, const StagePosition& position) {
      { T::name } -> std::convertible_to<std::string_view>;
      { T::read(setting) } -> std::same_as<T>;
      { std::as_const(stage).properties() } -> std::same_as<StageProperties>;
      stage.link(position);
    };

}  // namespace cutwater
