#include "stages/privacy/scene/observation.hpp"

#include <memory>
#include <span>

#include "stages/common/host_plane.hpp"

namespace cutwater {

std::future<Observation> read_back(ObservationPlan plan, const Picture& picture,
                                   const Picture& scene, const Frame& frame,
                                   const ThumbnailSample* samples, StepContext& context) {
  const auto result = std::make_shared<Observation>();
  if (plan.thumbnail) {
    context.read_back<ThumbnailSample>(
        samples, Thumbnail::size.area(), [result, box = frame.box](auto host, Frame&) {
          result->thumbnail = Thumbnail{box, {host.begin(), host.end()}};
        });
  }
  const auto read_picture = [&](const Picture& from, Picture& to) {
    to = {.color = picture.color, .sample_aspect = picture.sample_aspect};
    for (const auto member : {&Picture::y, &Picture::cb, &Picture::cr}) {
      const Plane plane = from.*member;
      const std::size_t bytes = Size{plane.stride, plane.height - 1}.area() + plane.width;
      context.read_back<std::uint8_t>(plane.data, bytes,
                                      [result, plane, &copy = to.*member](auto host, Frame&) {
                                        copy = copy_of(host.data(), plane.stride, plane.size());
                                      });
    }
  };
  if (plan.pictures) {
    read_picture(picture, result->picture);
    read_picture(scene, result->scene);
  }

  const auto done = std::make_shared<std::promise<Observation>>();
  std::future<Observation> future = done->get_future();
  context.read_back<MaskState>(frame.mask->state, 1, [result, done](auto host, Frame&) {
    result->state = host[0];
    done->set_value(std::move(*result));
  });
  return future;
}

}  // namespace cutwater
