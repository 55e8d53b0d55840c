#pragma once

#include <memory>
#include <string>

#include "core/base/io_thread.hpp"
#include "output/events/settings.hpp"

namespace cutwater::output {

/// Appends lines to a size-capped file, on a thread of its own. Lines wait while the file cannot
/// be written. Any thread may call it.
class EventFile {
 public:
  static constexpr std::size_t queued_lines = 4096;

  explicit EventFile(const EventFileSettings& settings);
  ~EventFile();

  /// Returns false if the oldest waiting line had to go.
  bool write(const std::string& line);
  /// Takes the lines that wait for a file that is failing, whose path may have been a mistake.
  void take_over_from(EventFile& other);
  /// Empty while it works.
  std::string error() const;

 private:
  class Worker;

  std::shared_ptr<Worker> worker_;
  IoThread thread_;
};

}  // namespace cutwater::output
