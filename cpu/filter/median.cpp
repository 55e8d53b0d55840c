
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "cpu/engine/context.hpp"
#include "stages/filter/median_step.hpp"

namespace cutwater::cpu {
namespace {

/// A sorting network's time grows with the window's area, and a histogram's with its height. At
/// about this area they are equally fast.
constexpr std::size_t max_network_area = 81;

using Bytes = std::uint8_t __attribute__((vector_size(16)));

/// One position of the windows of many neighbouring outputs, all compared at once.
using Lanes = std::array<Bytes, 8>;

/// Leaves the lesser sample at `low` and the greater at `high`.
struct Comparator {
  int low, high;
};

cv::Mat as_mat(Plane plane) {
  return {plane.height, plane.width, CV_8UC1, plane.data, static_cast<std::size_t>(plane.stride)};
}

/// How many of a window's samples lie before the median in sorted order.
int median_rank(Size window) { return static_cast<int>(window.area() / 2); }

/// Batcher's merge exchange sort, as in Knuth's algorithm 5.2.2M.
std::vector<Comparator> sorting_network(int count) {
  std::vector<Comparator> network;
  const int top_bit = static_cast<int>(std::bit_floor(count - 1U));
  for (int bit = top_bit; bit > 0; bit /= 2) {
    const auto add_round = [&](int distance, int chosen) {
      for (int i = 0; i + distance < count; ++i) {
        if ((i & bit) == chosen) network.push_back({i, i + distance});
      }
    };
    add_round(bit, 0);
    for (int span = top_bit; span > bit; span /= 2) add_round(span - bit, bit);
  }
  return network;
}

/// The exchanges of a sort that its middle position depends on.
std::vector<Comparator> median_network(Size window) {
  std::vector<Comparator> network = sorting_network(static_cast<int>(window.area()));
  std::vector<bool> needed(window.area());
  needed[median_rank(window)] = true;
  std::vector<Comparator> kept;
  for (; !network.empty(); network.pop_back()) {
    const auto [low, high] = network.back();
    if (!needed[low] && !needed[high]) continue;
    needed[low] = needed[high] = true;
    kept.push_back({low, high});
  }
  return {kept.rbegin(), kept.rend()};
}

void exchange(Lanes& low, Lanes& high) {
  for (std::size_t i = 0; i < low.size(); ++i) {
    const Bytes a = low[i];
    const Bytes b = high[i];
    low[i] = a < b ? a : b;
    high[i] = a < b ? b : a;
  }
}

void select_by_network(const cv::Mat& padded, Size window, Plane to) {
  const std::vector<Comparator> network = median_network(window);
  std::vector<Lanes> samples(window.area());
  for (int y = 0; y < to.height; ++y) {
    for (int x = 0; x < to.width; x += sizeof(Lanes)) {
      Lanes* next = samples.data();
      for (int row = y; row < y + window.height; ++row) {
        for (int column = x; column < x + window.width; ++column) {
          std::memcpy(next++, padded.ptr(row) + column, sizeof(Lanes));
        }
      }
      for (const auto [low, high] : network) exchange(samples[low], samples[high]);
      const int count = std::min<int>(sizeof(Lanes), to.width - x);
      std::memcpy(&to.at(x, y), &samples[median_rank(window)], count);
    }
  }
}

/// Huang's method: a histogram slides along the row, and the median moves a few bins each time.
void slide_histogram(const cv::Mat& padded, int y, Size window, std::span<std::uint8_t> out) {
  std::array<int, 256> counts{};
  int median = 0;
  int below = 0;
  const auto count_column = [&](std::size_t x, int change) {
    for (int row = y; row < y + window.height; ++row) {
      const int sample = padded.ptr(row)[x];
      counts[sample] += change;
      below += change * (sample < median);
    }
  };

  const int rank = median_rank(window);
  for (int x = 0; x < window.width - 1; ++x) count_column(x, 1);
  for (std::size_t x = 0; x < out.size(); ++x) {
    count_column(x + window.width - 1, 1);
    while (below > rank) below -= counts[--median];
    while (below + counts[median] <= rank) below += counts[median++];
    out[x] = median;
    count_column(x, -1);
  }
}

/// A copy with a border for the windows, wide enough for whole `Lanes`.
cv::Mat with_border(Plane plane, Size window, Context& context) {
  const int left = window.width / 2;
  const int top = window.height / 2;
  const int right = left + round_up(plane.width, sizeof(Lanes)) - plane.width;
  cv::Mat padded = as_mat(context.new_plane({left + plane.width + right, plane.height + 2 * top}));
  cv::copyMakeBorder(as_mat(plane), padded, top, top, left, right, cv::BORDER_REPLICATE);
  return padded;
}

void filter(const std::vector<MedianJob>& jobs, Context& context) {
  for (const auto& [from, to, window] : jobs) {
    // OpenCV only takes squares, and changes to histograms at 7, where a network is still faster.
    if (window.width == window.height && window.width != 7) {
      cv::medianBlur(as_mat(from), as_mat(to), window.width);
      continue;
    }
    const cv::Mat padded = with_border(from, window, context);
    if (window.area() <= max_network_area) {
      select_by_network(padded, window, to);
    } else {
      for (int y = 0; y < to.height; ++y) {
        slide_histogram(padded, y, window, std::span(to.row(y), to.width));
      }
    }
  }
}

}  // namespace

template <>
std::unique_ptr<Step> make_step(const Median& settings) {
  return std::make_unique<MedianStep<Context, filter>>(settings);
}

}  // namespace cutwater::cpu
