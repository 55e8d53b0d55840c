
#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include <opencv2/imgproc.hpp>

#include "core/stages/median_step.hpp"
#include "cpu/context.hpp"

namespace cutwater::cpu {
namespace {

/// Bisection costs by the window's area and a histogram by its height; they meet about here.
constexpr std::size_t max_bisected_area = 63;

/// Samples that bisection handles side by side, in as many vector registers as that takes.
constexpr int lanes = 32;

cv::Mat as_mat(Plane plane) {
  return {plane.height, plane.width, CV_8UC1, plane.data, static_cast<std::size_t>(plane.stride)};
}

/// How many of a window's samples lie before the median in sorted order.
int median_rank(Size window) { return static_cast<int>(window.area() / 2); }

/// Finds each median's bits from the highest down, by counting the samples below a guess.
void bisect_lanes(const cv::Mat& padded, int x, int y, Size window, std::uint8_t* out) {
  using Bytes = std::uint8_t __attribute__((vector_size(16)));
  constexpr int vectors = lanes / sizeof(Bytes);
  const auto most_not_below = static_cast<std::uint8_t>(median_rank(window));
  std::array<Bytes, vectors> medians{};
  for (std::uint8_t bit = 128; bit != 0; bit /= 2) {
    std::array<Bytes, vectors> not_below{};
    for (int row = y; row < y + window.height; ++row) {
      for (int column = x; column < x + window.width; ++column) {
        std::array<Bytes, vectors> samples;
        std::memcpy(&samples, padded.ptr(row) + column, lanes);
        // A comparison that holds gives -1.
        for (int i = 0; i < vectors; ++i) not_below[i] -= samples[i] >= (medians[i] | bit);
      }
    }
    for (int i = 0; i < vectors; ++i) medians[i] |= bit & Bytes(not_below[i] > most_not_below);
  }
  std::memcpy(out, &medians, lanes);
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

void filter_rectangle(const MedianJob& job, Context& context) {
  const auto& [from, to, window] = job;
  // Bisection runs on into the target's padding, which is a multiple of `lanes`.
  static_assert(row_alignment % lanes == 0);
  const int left = window.width / 2;
  const int top = window.height / 2;
  const int right = left + round_up(from.width, lanes) - from.width;
  cv::Mat padded = as_mat(context.new_plane({left + from.width + right, from.height + 2 * top}));
  cv::copyMakeBorder(as_mat(from), padded, top, top, left, right, cv::BORDER_REPLICATE);

  for (int y = 0; y < to.height; ++y) {
    if (window.area() > max_bisected_area) {
      slide_histogram(padded, y, window, std::span(to.row(y), to.width));
    } else {
      for (int x = 0; x < to.width; x += lanes) bisect_lanes(padded, x, y, window, &to.at(x, y));
    }
  }
}

void filter(const std::vector<MedianJob>& jobs, Context& context) {
  for (const MedianJob& job : jobs) {
    if (job.window.width == job.window.height) {
      cv::medianBlur(as_mat(job.from), as_mat(job.to), job.window.width);
    } else {
      filter_rectangle(job, context);
    }
  }
}

}  // namespace

template <>
std::unique_ptr<Step> make_step(const Median& settings) {
  return std::make_unique<MedianStep<Context, filter>>(settings);
}

}  // namespace cutwater::cpu
