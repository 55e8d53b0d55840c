#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "bench/gpu/cut_rig.hpp"
#include "bench/pictures.hpp"
#include "bench/sections.hpp"
#include "core/base/error.hpp"
#include "cpu/cut/max_flow.hpp"
#include "tests/cuts/footage.hpp"
#include "tests/cuts/gpu_cut.hpp"
#include "tests/cuts/libmaxflow.hpp"

namespace cutwater::bench {
namespace {

/// Frames that only teach the model.
constexpr int warm_up = 50;

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(std::ceil(share * values.size())) - 1);
}

void require_same_mask(Plane mask, Plane expected) {
  for (int y = 0; y < mask.height; ++y) {
    if (!std::equal(mask.row(y), mask.row(y) + mask.width, expected.row(y))) {
      throw Error("the GPU's mask is not the minimum cut");
    }
  }
}

/// libmaxflow's milliseconds for the solve alone. Throws unless its mask is the same.
double check_with_libmaxflow(const CutGraph& graph, Plane mask) {
  const test::PeerCut peer = test::libmaxflow_cut(graph);
  require_same_mask(mask, peer.mask);
  return to_seconds(peer.solving) * 1e3;
}

/// Quick enough for every frame.
void check_with_cpu(const CutRig::Solved& solved) {
  const auto expected = test::host_grid<std::uint8_t>(solved.mask.size());
  cpu::minimum_cut(solved.graph, expected);
  require_same_mask(solved.mask, expected);
}

std::vector<Picture> pictures_of(const std::filesystem::path& video, int count) {
  std::vector<Picture> pictures;
  for (const Frame& frame : test::footage_frames({video, full_hd, 25, warm_up, count})) {
    pictures.push_back(frame.picture);
  }
  return pictures;
}

void time_alone(const std::string& name, std::span<const Picture> pictures, int device,
                Report& report) {
  CutRig rig(device, {}, 1);
  std::vector<double> cuts, models, compared, peers;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const CutRig::Times times = rig.run(pictures.subspan(i, 1));
    if (i < warm_up) continue;
    cuts.push_back(times.cut);
    models.push_back(times.model);
    const CutRig::Solved solved = rig.download();
    if (i % 10 == 0) {
      compared.push_back(times.cut);
      peers.push_back(check_with_libmaxflow(solved.graph, solved.mask));
    } else {
      check_with_cpu(solved);
    }
  }
  report.add({name + ": cut, median", quantile(cuts, 0.5), "ms"});
  report.add({name + ": cut, median of every 10th",
              quantile(compared, 0.5),
              "ms",
              {"libmaxflow", quantile(peers, 0.5)}});
  report.add({name + ": cut, p99", quantile(cuts, 0.99), "ms"});
  report.add({name + ": model, median", quantile(models, 0.5), "ms"});
}

/// Each camera is a few frames further into the video than the one before.
void time_batch(const std::string& name, std::span<const Picture> pictures, int device,
                Report& report) {
  constexpr std::size_t cameras = 16;
  constexpr std::size_t lead = 5;
  CutRig rig(device, {}, cameras);
  CutRig::Times total;
  double frames = 0;
  for (std::size_t i = 0; i + (cameras - 1) * lead < pictures.size(); ++i) {
    std::vector<Picture> batch(cameras);
    for (std::size_t camera = 0; camera < cameras; ++camera)
      batch[camera] = pictures[i + camera * lead];
    const CutRig::Times times = rig.run(batch);
    if (i < warm_up) continue;
    total = {total.model + times.model, total.cut + times.cut};
    frames += cameras;
  }
  for (std::size_t camera = 0; camera < cameras; ++camera) check_with_cpu(rig.download(camera));
  report.add({name + ": model, a frame of 16", total.model / frames, "ms"});
  report.add({name + ": model and cut, a frame of 16", (total.model + total.cut) / frames, "ms"});
}

Picture changed_luma(Picture picture, const std::function<int(int x, int y)>& sample) {
  const auto luma = test::host_grid<std::uint8_t>(picture.size());
  for (int y = 0; y < luma.height; ++y) {
    for (int x = 0; x < luma.width; ++x) luma.at(x, y) = clamp(sample(x, y), 0, 255);
  }
  picture.y = luma;
  return picture;
}

/// The slowest cut after the warm-up, from when on `disturb` changes the pictures.
Figure worst_frame(const std::string& name, std::span<const Picture> pictures, int device,
                   const Graphcut& settings,
                   const std::function<Picture(const Picture&)>& disturb) {
  CutRig rig(device, settings, 1);
  double worst = 0;
  CutRig::Solved solved;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const Picture picture = rig.upload(i < warm_up ? pictures[i] : disturb(pictures[i]));
    const double time = rig.run({&picture, 1}).cut;
    if (i < warm_up || time <= worst) continue;
    worst = time;
    solved = rig.download();
  }
  return {name, worst, "ms", {"libmaxflow", check_with_libmaxflow(solved.graph, solved.mask)}};
}

}  // namespace

void run_cut(const Options& options, Report& report) {
  std::vector videos = options.footage;
  videos.insert(videos.begin(), test::sample_footage());
  for (const std::filesystem::path& video : videos) {
    const std::string name = video.stem();
    if (!options.selects(name)) continue;
    CutRig uploader(options.device, {}, 0);
    std::vector<Picture> pictures = pictures_of(video, 150);
    for (Picture& picture : pictures) picture = uploader.upload(picture);
    time_alone(name, pictures, options.device, report);
    time_batch(name, pictures, options.device, report);
  }
}

void run_hard_cuts(const Options& options, Report& report) {
  const auto cutter = test::make_gpu_cutter(options.device);
  const std::vector<Picture> pictures = pictures_of(test::sample_footage(), 10);
  const auto add_footage = [&](const std::string& name, const Graphcut& settings, auto disturb) {
    if (options.selects(name))
      report.add(worst_frame(name, pictures, options.device, settings, disturb));
  };
  const auto add_graph = [&](const std::string& name, auto make) {
    if (!options.selects(name)) return;
    const test::OwnedCutGraph graph = make();
    const test::GpuCuts cuts = cutter->cut({graph});
    report.add({name,
                to_seconds(cuts.time) * 1e3,
                "ms",
                {"libmaxflow", check_with_libmaxflow(graph, cuts.masks.front())}});
  };

  add_footage("scene change, worst frame", {}, [](const Picture& picture) {
    return changed_luma(picture,
                        [&](int x, int y) { return picture.y.at(x, picture.y.height - 1 - y); });
  });
  std::mt19937 random(1);
  add_footage("noise of +-40, worst frame", {}, [&](const Picture& picture) {
    return changed_luma(picture, [&](int x, int y) {
      return picture.y.at(x, y) + static_cast<int>(random() % 81) - 40;
    });
  });
  add_footage("smoothness 1000, worst frame", {.smoothness = max_pair_cost}, std::identity{});
  add_graph("smoothness 32 times the label cost", [] {
    const test::OwnedCutGraph blobs = test::blob_graph(full_hd, 20, 30, 0, 1);
    const auto pair = [](int, int) { return 32 * 20; };
    return test::make_graph(full_hd, [&](int x, int y) { return blobs.bias.at(x, y); }, pair, pair);
  });
  add_graph("random costs", [] { return test::random_graph(full_hd, {-20, 20}, {0, 40}, 1); });
  add_graph("strokes only", [] { return test::stroke_graph(full_hd, 1); });
  add_graph("spiral, 8 pixels wide", [] { return test::spiral_graph(full_hd, 8, 1); });
}

}  // namespace cutwater::bench
