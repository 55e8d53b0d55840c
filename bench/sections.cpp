#include "bench/sections.hpp"

#include <algorithm>

// A CPU-only build has none of bench/gpu, and finds no GPU to run it on.
#ifdef CUTWATER_WITH_CUDA
#define IF_CUDA(function) function
#else
#define IF_CUDA(function) nullptr
#endif

namespace cutwater::bench {

bool Options::selects(std::string_view case_name) const {
  return cases.empty() || std::ranges::any_of(cases, [&](const std::string& part) {
           return case_name.find(part) != std::string_view::npos;
         });
}

std::span<const Section> sections() {
  static const Section all[] = {
      {"filters", "each filter beside NPP and a plain copy", IF_CUDA(run_filters)},
      {"sizes", "filters of every size from 3 to 31", IF_CUDA(run_sizes)},
      {"rgb", "a 3x3 rgb_kernel beside cuDNN", IF_CUDA(run_rgb)},
      {"restoration", "diffuse, inpaint and deblur beside a plain copy", IF_CUDA(run_restoration)},
      {"lanes", "the lanes on pinned memory beside one on pageable memory", IF_CUDA(run_lanes)},
      {"process", "cutwater process on one file, beside ffmpeg", run_process},
      {"archive", "cutwater process redacting 16 files, beside one through x264", run_archive},
      {"cut", "the motion model and the cut of footage, beside libmaxflow", IF_CUDA(run_cut)},
      {"hard-cuts", "the cut of hard frames, beside libmaxflow", IF_CUDA(run_hard_cuts)},
      {"objects", "connected components beside NPP's labelling", IF_CUDA(run_objects)},
      {"isolation", "cameras beside one with hard frames", IF_CUDA(run_isolation)},
      {"encode", "the built-in H.264 encoder, beside x264", IF_CUDA(run_encode)},
      {"cpu", "graphcut and redact on one core, beside MOG2 and libmaxflow", run_cpu, false},
  };
  return all;
}

}  // namespace cutwater::bench
