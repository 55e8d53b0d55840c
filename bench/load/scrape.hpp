#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cutwater::bench {

/// The daemon's metrics at one moment, or their growth between two.
class Scrape {
 public:
  /// Empty if nothing answers on that loopback port.
  static Scrape fetch(int port);

  Scrape operator-(const Scrape& earlier) const;

  /// Only the series in which `label` has this value.
  Scrape where(std::string_view label, std::string_view value) const;

  /// The sum of a metric's series.
  double total(std::string_view metric) const;
  /// The same for each value of one label.
  std::map<std::string, double> by(std::string_view metric, std::string_view label) const;
  /// Of a histogram over all its series, interpolated within a bucket as Prometheus does.
  double quantile(const std::string& histogram, double share) const;
  /// The share of a histogram's observations up to the bucket that ends at `bound`.
  double share_within(const std::string& histogram, double bound) const;

 private:
  std::map<double, double> buckets(const std::string& histogram) const;

  std::map<std::string, double> series_;  ///< By `name{labels}`.
};

}  // namespace cutwater::bench
