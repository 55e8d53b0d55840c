#include "bench/report.hpp"

#include <cmath>
#include <iostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace cutwater::bench {
namespace {

using Json = nlohmann::ordered_json;

/// Three significant digits, and never an exponent.
std::string rounded(std::optional<double> value) {
  if (!value) return "";
  const double size = std::abs(*value);
  const int decimals =
      size == 0 || size >= 100 ? 0 : 2 - static_cast<int>(std::floor(std::log10(size)));
  return fmt::format("{:.{}f}", *value, decimals);
}

Json as_json(const Figure& figure) {
  Json json{{"name", figure.name}, {"value", figure.value}, {"unit", figure.unit}};
  if (!figure.peer.name.empty()) json["peer"] = figure.peer.name;
  if (figure.peer.value) json["peer_value"] = *figure.peer.value;
  if (figure.advantage()) json["advantage"] = *figure.advantage();
  return json;
}

}  // namespace

std::optional<double> Figure::advantage() const {
  if (!peer.value || *peer.value == 0 || value == 0) return std::nullopt;
  return better == Better::lower ? *peer.value / value : value / *peer.value;
}

Report::Report(Format format, std::string hardware)
    : format_(format), hardware_(std::move(hardware)) {
  print_line(hardware_);
}

void Report::begin_section(const std::string& name) {
  sections_.push_back({.name = name});
  print_line(
      fmt::format("\n{:<52} {:>9} {:<9} {:>9} {:>9}", name, "cutwater", "", "peer", "advantage"));
}

void Report::add(const Figure& figure) {
  sections_.back().figures.push_back(figure);
  print_line(fmt::format("  {:<50} {:>9} {:<9} {:>9} {:>8}{}  {}", figure.name,
                         rounded(figure.value), figure.unit, rounded(figure.peer.value),
                         rounded(figure.advantage()), figure.advantage() ? "x" : " ",
                         figure.peer.name));
}

void Report::skip(const std::string& why) {
  sections_.back().skipped = why;
  print_line("  skipped: " + why);
}

void Report::fail(const std::string& why) {
  sections_.back().failed = why;
  print_line("  failed: " + why);
}

void Report::finish() const {
  if (format_ != Format::json) return;
  Json document{{"hardware", hardware_}, {"sections", Json::object()}};
  for (const Section& section : sections_) {
    Json& json = document["sections"][section.name] = {{"figures", Json::array()}};
    for (const Figure& figure : section.figures) json["figures"].push_back(as_json(figure));
    if (!section.skipped.empty()) json["skipped"] = section.skipped;
    if (!section.failed.empty()) json["failed"] = section.failed;
  }
  std::cout << document.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

void Report::print_line(const std::string& line) const {
  if (format_ == Format::table) std::cout << line << '\n' << std::flush;
}

}  // namespace cutwater::bench
