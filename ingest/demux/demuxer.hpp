#pragma once

#include <deque>
#include <exception>

#include "ingest/demux/container.hpp"
#include "ingest/demux/mjpeg_stream.hpp"
#include "ingest/file_reader.hpp"
#include "media/packet.hpp"

namespace cutwater::ingest {

/// Reads the packets of a container's best video track, and of its sound if the settings ask for
/// that. It belongs to one thread, whose waits `stop` ends. Its errors do not name the source.
class Demuxer {
 public:
  Demuxer(const SourceSettings& settings, std::stop_token stop, Container::Options options = {});

  /// The next packet, or nothing at the end. Throws if reading fails.
  std::optional<Packet> read();

  /// Null if no sound is read.
  const std::shared_ptr<const StreamFormat>& audio_format() const { return audio_format_; }
  FileInfo file_info() const;
  /// How many video tracks are not read. Some containers reveal tracks only as they go.
  int other_video_tracks() const;
  /// Whether this is an image, or images one after another with no container.
  bool holds_images() const;
  /// Whether packets come as fast as they are read, not as they are filmed.
  bool is_recording() const;
  /// Whether the timestamps may restart or jump, as where two transport streams are joined.
  bool has_discontinuous_time() const;
  /// The first sign that the input is truncated or corrupt, if there has been one.
  const std::string& flaw() const { return flaw_; }

 private:
  bool is_live() const { return address_.is_url() || address_.kind == Address::Kind::device; }
  void choose_track();
  void choose_audio_track();
  bool is_wanted(const AVPacket& packet);
  Packet make_audio_packet(ffmpeg::PacketPtr raw);
  bool read_ahead(std::size_t packets);
  ffmpeg::PacketPtr read_any();
  std::optional<Packet> read_mjpeg();
  bool is_before_join(std::int64_t dts);
  void note_flaw(std::string flaw);

  const Address address_;
  const bool still_wanted_;
  const bool audio_wanted_;
  Container container_;
  AVStream* track_ = nullptr;
  std::shared_ptr<const StreamFormat> format_;
  AVStream* audio_track_ = nullptr;
  std::shared_ptr<const StreamFormat> audio_format_;
  std::deque<ffmpeg::PacketPtr> ahead_;
  bool ended_ = false;
  std::exception_ptr failure_;  ///< What ended the input. It is thrown once `ahead_` is empty.
  JpegSplitter jpeg_splitter_;
  std::int64_t read_up_to_ = 0;  ///< The end of the last packet, in bytes.
  std::string flaw_;
};

}  // namespace cutwater::ingest
