#include "output/encode/h264/sequence.hpp"

#include <algorithm>
#include <cmath>

#include "output/encode/h264/coding/cavlc.hpp"
#include "output/encode/h264/workspace.hpp"

namespace cutwater::h264 {
namespace {

/// How readily a picture gives up detail to save bits.
struct RdTuning {
  double lambda;  ///< In units of 2^((QP - 12) / 3).
  Deadzone rounding;
};

constexpr RdTuning rd_tuning_for(Importance importance) {
  if (importance == Importance::keyframe) return {0.32, {150, 4, 112}};
  if (importance == Importance::anchor) return {0.6, {170, 8, 80}};
  return {0.75, {195, 16, 76}};
}

}  // namespace

Sequence::Sequence(const Settings& settings, Allocator allocator)
    : settings_(settings), allocator_(std::move(allocator)), rate_control_(settings) {}

bool Sequence::needs_keyframe(const Input& input) const {
  return input.keyframe || !has_reference_ || SequenceFormat::of(input.picture) != format_;
}

void Sequence::begin(const Input& input) {
  header_.keyframe = needs_keyframe(input);
  has_reference_ = false;
  const SequenceFormat format = SequenceFormat::of(input.picture);
  if (!history_ || format != format_) start_sequence(format);
  header_.since_keyframe = header_.keyframe ? 0 : (header_.since_keyframe + 1) % 0x10000;
  if (header_.keyframe) {
    // Taken from the time, it also differs from that of another encoder which this one follows.
    const int id = static_cast<int>(input.time / std::chrono::milliseconds(1) & 1023);
    header_.keyframe_id = id == header_.keyframe_id ? id + 1 : id;
  }
  adopt(rate_control_.plan(input.time, header_.keyframe));
}

void Sequence::start_sequence(const SequenceFormat& format) {
  history_.reset();
  parameter_sets_ = std::make_shared<const std::string>(parameter_sets(format, settings_));
  format_ = format;
  layout_ = {.columns = format.macroblocks().width, .rows = format.macroblocks().height};
  Arena needed;
  lay_out_history(layout_, needed);
  history_ = allocator_(needed.used());
  Arena arena(history_.get());
  lay_out_history(layout_, arena);
  rate_control_.start_sequence(layout_.count(), max_picture_bits(format, settings_));
}

void Sequence::adopt(Budget budget) {
  budget_ = budget;
  header_.qp = std::min(budget.qp, max_qp);
}

PictureJob Sequence::job(const Planes& source) const {
  const auto cropped = [](Plane plane, Size size) {
    return Plane{plane.data, plane.stride, size.width, size.height};
  };
  PictureJob job = layout_;
  job.source[0] = cropped(source.y, format_.size);
  job.source[1] = cropped(source.cb, chroma_size(format_.size));
  job.source[2] = cropped(source.cr, chroma_size(format_.size));
  job.keyframe = header_.keyframe;
  job.qp = header_.qp;
  const RdTuning rd = rd_tuning_for(budget_.importance);
  const double lambda = rd.lambda * std::exp2((budget_.qp - 12) / 3.0);
  job.rounding = rd.rounding;
  job.lambda = static_cast<int>(std::ceil(distortion_scale * lambda));
  job.motion_lambda = static_cast<int>(std::ceil(0.85 * std::sqrt(lambda)));
  job.header_bits = header_.bits().size();
  job.max_bits = budget_.max_bits;
  return job;
}

std::optional<AccessUnit> Sequence::finish(const SliceSummary& summary,
                                           const std::uint32_t* slice) {
  if (summary.bits > budget_.max_bits) {
    adopt(rate_control_.retry(summary.bits));
    return std::nullopt;
  }
  BitWriter payload = header_.bits();
  payload.merge(reinterpret_cast<const char*>(slice), summary.bits);
  if (summary.last_run > 0) put_unsigned(payload, summary.last_run);
  AccessUnit unit{payload.finish(header_.nal_unit_type()), parameter_sets_, header_.keyframe,
                  header_.qp};

  const std::size_t bytes = unit.bytes.size() + (unit.keyframe ? parameter_sets_->size() : 0);
  rate_control_.spent(static_cast<int>(8 * bytes),
                      static_cast<double>(summary.moving) / layout_.count());
  has_reference_ = true;
  return unit;
}

Picture Sequence::reconstruction() const {
  const ReferencePlanes& reference = layout_.reference;
  const auto plane = [&](std::uint8_t* origin, Size size) {
    return OwnedPlane{{origin, reference.stride, size.width, size.height}, history_};
  };
  const Size chroma = chroma_size(format_.size);
  return {plane(reference.luma, format_.size), plane(reference.chroma, chroma),
          plane(reference.chroma + reference.chroma_offset, chroma), format_.color,
          format_.sample_aspect};
}

}  // namespace cutwater::h264
