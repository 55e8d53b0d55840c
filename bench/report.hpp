#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cutwater::bench {

/// What another implementation, or another set-up, made of the same work in the same run.
struct Peer {
  std::string name;
  std::optional<double> value;  ///< Without one, `name` says why: "NPP (not built)".
};

enum class Better { lower, higher };

struct Figure {
  std::string name;
  double value = 0;
  std::string unit;
  Peer peer;  ///< May be left empty.
  Better better = Better::lower;

  /// How many times better than the peer this is.
  std::optional<double> advantage() const;
};

/// Prints a table row by row, or one JSON document at the end. One thread uses it.
class Report {
 public:
  enum class Format { table, json };

  Report(Format format, std::string hardware);

  void begin_section(const std::string& name);
  void add(const Figure& figure);
  /// Says why the section, or the rest of it, was not measured.
  void skip(const std::string& why);
  void fail(const std::string& why);
  void finish() const;

 private:
  struct Section {
    std::string name;
    std::vector<Figure> figures;
    std::string skipped;
    std::string failed;
  };

  void print_line(const std::string& line) const;

  Format format_;
  std::string hardware_;
  std::vector<Section> sections_;
};

}  // namespace cutwater::bench
