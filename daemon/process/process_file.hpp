#pragma once

#include <stop_token>

#include "daemon/process/analysis.hpp"
#include "daemon/process/file_channels.hpp"
#include "daemon/process/input_files.hpp"
#include "daemon/process/plan.hpp"
#include "output/encode/encoding.hpp"
#include "pipeline/processor.hpp"

namespace cutwater::daemon {

/// What becomes of an input's sound.
struct AudioChoice {
  bool keep = false;
  /// Why it is dropped, if the user did not ask for that and so should be told.
  std::string_view why_dropped;
};

/// What is done to every input.
struct ProcessSettings {
  Stages stages;
  output::Encoding encoding;
  bool overwrite = false;
  InputFiles inputs;        ///< Never overwritten.
  bool continuous = false;  ///< Whether what the stages learn carries over to the next input.
  StepServices services;
  AudioChoice audio;
  AnalysisOptions analysis;
};

/// Writes one frame for each frame read, or throws an Error. What could be decoded of a damaged
/// input is kept as NAME.partial.EXT. Any other failure, or a request to stop, leaves no output.
void process_file(const FileJob& job, const ProcessSettings& processing, Processor& processor,
                  FileChannels& channels, Analysis& analysis, const std::stop_token& stop);

}  // namespace cutwater::daemon
