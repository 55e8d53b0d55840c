#include "daemon/run/exposition.hpp"

#include <algorithm>

#include <prometheus/text_serializer.h>

namespace cutwater::daemon {

using prometheus::MetricType;

void Exposition::counter(Metric metric, Labels labels, double value) {
  add(metric, MetricType::Counter, {.label = std::move(labels), .counter = {value}});
}

void Exposition::gauge(Metric metric, Labels labels, double value) {
  add(metric, MetricType::Gauge, {.label = std::move(labels), .gauge = {value}});
}

void Exposition::histogram(Metric metric, Labels labels, const prometheus::Histogram& histogram) {
  add(metric, MetricType::Histogram,
      {.label = std::move(labels), .histogram = histogram.Collect().histogram});
}

void Exposition::add(Metric metric, MetricType type, prometheus::ClientMetric series) {
  auto family = std::ranges::find(families_, metric.name, &prometheus::MetricFamily::name);
  if (family == families_.end()) {
    family = families_.insert(family, {std::string(metric.name), std::string(metric.help), type});
  }
  family->metric.push_back(std::move(series));
}

std::string Exposition::text() const { return prometheus::TextSerializer().Serialize(families_); }

}  // namespace cutwater::daemon
