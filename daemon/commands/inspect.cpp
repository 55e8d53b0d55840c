// The commands that only look and print: check, probe and devices.

#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "daemon/commands/command_line.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/run/scene_services.hpp"
#include "gpu/processor.hpp"
#include "ingest/probe.hpp"
#include "output/encode/encoder_probe.hpp"

namespace cutwater::daemon {
namespace {

template <class Item, class Name>
void print_names(std::string_view heading, const std::vector<Item>& items, Name name) {
  std::vector<std::string_view> names;
  names.reserve(items.size());
  for (const Item& item : items) names.emplace_back(std::invoke(name, item));
  if (!names.empty()) fmt::print("  {:<9}{}\n", heading, fmt::join(names, ", "));
}

void print_codecs(std::optional<int> cuda_device) {
  const auto print = [](std::string_view action, std::string_view codec, std::string_view by,
                        const std::string& problem) {
    fmt::print("  {} {:<6}{:<10}{}\n", action, codec, by,
               problem.empty() ? "ok" : "no: " + problem);
  };
  for (const auto& decoder : ingest::try_decoders(cuda_device)) {
    print("decode", decoder.codec, decoder.decoder, decoder.problem);
  }
  for (const auto& encoder : output::probe_encoders(cuda_device)) {
    print("encode", encoder.codec, encoder.name, encoder.problem.value_or(""));
  }
}

}  // namespace

int check_command(const std::string& file) {
  const Config config = read_config(Setting::load(file));
  SceneServices().prepare(config);
  for (const CameraSettings& camera : config.cameras) {
    fmt::print("{}\n  {:<9}{}\n", camera.name, "source", camera.source.address.shown());
    print_names("stages", camera.stages, stage_name);
    print_names("zones", camera.zones, &Zone::name);
    print_names("outputs", camera.outputs, &output::OutputSettings::name);
  }
  fmt::print("The config is valid.\n");
  return exit_done;
}

int probe_command(const std::string& source) {
  const ingest::SourceSettings settings{.address = ingest::Address::parse(source)};
  const auto gpus = gpu::find_devices().devices;
  ingest::DecodeTarget destination;
  if (!gpus.empty()) destination.cuda_device = gpus.front().index;

  ingest::StreamInfo stream;
  try {
    stream = ingest::probe(settings, destination);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", settings.address.shown(), error.what()));
  }
  fmt::print("codec    {}\nsize     {}x{}\nrate     {:.4g} fps\ndecoder  {}{}\n", stream.codec,
             stream.size.width, stream.size.height, stream.frame_rate.value(), stream.decoder,
             stream.why_software.empty() ? "" : " (" + stream.why_software + ")");
  return exit_done;
}

int devices_command() {
  const gpu::Inventory inventory = gpu::find_devices();
  if (inventory.devices.empty()) fmt::print("No GPU in use: {}\n", inventory.why_none);
  for (const gpu::DeviceInfo& device : inventory.devices) {
    fmt::print("cuda:{}  {}, sm_{}, {} MiB\n", device.index, device.model,
               device.compute_capability, device.memory_bytes >> 20);
    print_codecs(device.index);
  }
  fmt::print("cpu\n");
  print_codecs(std::nullopt);
  return exit_done;
}

}  // namespace cutwater::daemon
