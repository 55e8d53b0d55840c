#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>

namespace cutwater::daemon {

struct Metric {
  std::string_view name;
  std::string_view help;
};

/// The answer to one scrape. Each part of the daemon keeps its own figures and adds them here, so
/// its series go when it does. For one thread.
class Exposition {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  void counter(Metric metric, Labels labels, double value);
  void gauge(Metric metric, Labels labels, double value);
  void histogram(Metric metric, Labels labels, const prometheus::Histogram& histogram);

  /// In Prometheus's text format.
  std::string text() const;

 private:
  void add(Metric metric, prometheus::MetricType type, prometheus::ClientMetric series);

  std::vector<prometheus::MetricFamily> families_;
};

}  // namespace cutwater::daemon
