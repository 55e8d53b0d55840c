#include "bench/load/scrape.hpp"

#include <cmath>
#include <sstream>

#include <fmt/core.h>
#include <httplib.h>

namespace cutwater::bench {

Scrape Scrape::fetch(int port) {
  Scrape scrape;
  const auto response = httplib::Client("127.0.0.1", port).Get("/metrics");
  std::istringstream lines(response && response->status == 200 ? response->body : "");
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const auto space = line.rfind(' ');
    scrape.series_[line.substr(0, space)] = std::stod(line.substr(space));
  }
  return scrape;
}

Scrape Scrape::operator-(const Scrape& earlier) const {
  Scrape growth = *this;
  for (const auto& [series, value] : earlier.series_) growth.series_[series] -= value;
  return growth;
}

Scrape Scrape::where(std::string_view label, std::string_view value) const {
  const std::string wanted = fmt::format("{}=\"{}\"", label, value);
  Scrape some = *this;
  std::erase_if(some.series_,
                [&](const auto& series) { return series.first.find(wanted) == std::string::npos; });
  return some;
}

double Scrape::total(std::string_view metric) const {
  double sum = 0;
  for (const auto& [series, value] : series_) {
    if (series.substr(0, series.find('{')) == metric) sum += value;
  }
  return sum;
}

std::map<std::string, double> Scrape::by(std::string_view metric, std::string_view label) const {
  const std::string name = fmt::format("{}{{", metric);
  const std::string key = fmt::format("{}=\"", label);
  std::map<std::string, double> sums;
  for (const auto& [series, value] : series_) {
    const auto found = series.find(key);
    if (!series.starts_with(name) || found == std::string::npos) continue;
    const auto start = found + key.size();
    sums[series.substr(start, series.find('"', start) - start)] += value;
  }
  return sums;
}

double Scrape::quantile(const std::string& histogram, double share) const {
  const double rank = share * total(histogram + "_count");
  double lower = 0;
  double below = 0;
  for (const auto& [upper, count] : buckets(histogram)) {
    if (count >= rank) return lower + (upper - lower) * (rank - below) / (count - below);
    lower = upper;
    below = count;
  }
  return NAN;
}

double Scrape::share_within(const std::string& histogram, double bound) const {
  return buckets(histogram).at(bound) / total(histogram + "_count");
}

std::map<double, double> Scrape::buckets(const std::string& histogram) const {
  std::map<double, double> counts;
  for (const auto& [bound, count] : by(histogram + "_bucket", "le"))
    counts[std::stod(bound)] = count;
  return counts;
}

}  // namespace cutwater::bench
