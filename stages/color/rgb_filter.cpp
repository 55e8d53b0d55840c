#include "stages/color/rgb_filter.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "core/picture/color_space.hpp"
#include "core/settings/setting.hpp"

namespace cutwater {
namespace {

constexpr double max_weight = 1000;
constexpr double max_offset = 1e6;
constexpr std::size_t max_window = 31;

std::vector<Setting> three_items(const Setting& list, std::string_view what) {
  std::vector<Setting> items = list.items();
  if (items.size() != 3) {
    list.fail(fmt::format("expected 3 {}, for red, green and blue, not {}", what, items.size()));
  }
  return items;
}

/// One number for all channels, or one for each.
std::array<double, 3> read_offset(const Setting& stage) {
  std::array<double, 3> offset{};
  if (const auto setting = stage.find("offset")) {
    const auto items =
        setting->is_list() ? three_items(*setting, "numbers") : std::vector(3, *setting);
    std::ranges::transform(items, offset.begin(), [](const Setting& item) {
      return item.number(-max_offset, max_offset);
    });
  }
  return offset;
}

std::vector<double> diagonal(double gain) { return {gain, 0, 0, 0, gain, 0, 0, 0, gain}; }

/// The first list of its kind sets `length`, and the others must match it.
std::vector<Setting> kernel_items(const Setting& list, int& length, std::string_view what) {
  std::vector<Setting> items = list.items();
  if (length == 0 && (items.size() % 2 == 0 || items.size() > max_window)) {
    list.fail(fmt::format("expected an odd number of {}, up to {}, not {}", what, max_window,
                          items.size()));
  }
  if (length != 0 && std::ssize(items) != length) {
    list.fail(fmt::format("expected {} {} like the first, not {}", length, what, items.size()));
  }
  length = static_cast<int>(items.size());
  return items;
}

/// Appends the weights from one channel to another.
void read_kernel(const Setting& kernel, double divisor, RgbFilter& filter) {
  const double limit = max_weight * std::abs(divisor);
  for (const Setting& row : kernel_items(kernel, filter.window.height, "rows")) {
    for (const Setting& weight : kernel_items(row, filter.window.width, "weights")) {
      filter.weights.push_back(weight.number(-limit, limit) / divisor);
    }
  }
}

/// Rounds the weights to `shift` fractional bits. Returns how far that can move a result, in
/// levels.
double quantize(const RgbFilter& filter, int shift, FixedRgbFilter& fixed) {
  const std::size_t taps = filter.weights.size() / 3;
  fixed.shift = shift;
  fixed.narrow = true;
  fixed.weights.clear();
  double worst_error = 0;
  for (std::size_t out = 0; out < 3; ++out) {
    double at_mid_grey = filter.offset[out] - 127.5;
    double error = 0;
    std::int64_t swing = 0;
    for (const double weight : std::span(filter.weights).subspan(out * taps, taps)) {
      const int rounded = static_cast<int>(std::lround(std::ldexp(weight, shift)));
      fixed.weights.push_back(rounded);
      at_mid_grey += 127.5 * weight;
      error += 127.5 * std::abs(weight - std::ldexp(rounded, -shift));
      swing += std::int64_t{FineRgb::limit} * std::abs(rounded);
    }
    fixed.bias[out] =
        std::llround(std::ldexp(at_mid_grey, shift + FineRgb::fraction_bits)) + (1 << shift) / 2;
    fixed.narrow = fixed.narrow && swing + std::abs(fixed.bias[out]) <= INT32_MAX;
    worst_error = std::max(worst_error, error);
  }
  return worst_error;
}

}  // namespace

Color Color::read(const Setting& setting) {
  setting.allow_keys({"matrix", "offset"});
  RgbFilter filter{.weights = diagonal(1), .offset = read_offset(setting)};
  if (const auto matrix = setting.find("matrix")) {
    filter.weights.clear();
    for (const Setting& row : three_items(*matrix, "rows")) {
      for (const Setting& weight : three_items(row, "weights")) {
        filter.weights.push_back(weight.number(-max_weight, max_weight));
      }
    }
  }
  return {filter};
}

Adjust Adjust::read(const Setting& setting) {
  setting.allow_keys({"gain", "offset"});
  const auto gain = setting.find("gain");
  return {{.weights = diagonal(gain ? gain->number(-max_weight, max_weight) : 1),
           .offset = read_offset(setting)}};
}

RgbConvolve RgbConvolve::read(const Setting& setting) {
  if (const auto kernel = setting.find("kernel"))
    kernel->fail("give kernel or rgb_kernel, not both");
  setting.allow_keys({"rgb_kernel", "divisor", "offset"});
  double divisor = 1;
  if (const auto written = setting.find("divisor")) {
    divisor = written->number(-1e9, 1e9);
    if (divisor == 0) written->fail("the divisor cannot be 0");
  }
  RgbFilter filter{.window = {}, .offset = read_offset(setting)};
  for (const Setting& output : three_items(setting.require("rgb_kernel"), "lists of kernels")) {
    for (const Setting& kernel : three_items(output, "kernels"))
      read_kernel(kernel, divisor, filter);
  }
  return {filter};
}

FixedRgbFilter::FixedRgbFilter(const RgbFilter& filter) {
  constexpr int most_bits = 21;  // That leave room for `max_weight` in an int.
  constexpr double tolerable_error = 0.25;
  for (int bits = most_bits; bits >= 0 && quantize(filter, bits, *this) <= tolerable_error;
       --bits) {
    if (narrow) return;
  }
  quantize(filter, most_bits, *this);
}

}  // namespace cutwater
