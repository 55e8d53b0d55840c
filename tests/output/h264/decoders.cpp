#include "tests/output/h264/decoders.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>
#include <wels/codec_api.h>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/hwcontext.h>
}

#include "core/base/owned.hpp"

namespace cutwater::test {
namespace {

using OwnedFrame = Owned<AVFrame, av_frame_free>;

void require(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(fmt::format("the decoder cannot {}", what));
}

std::string samples_of_planes(Size size, std::uint8_t* const* data, int stride, int chroma_stride) {
  const Size chroma = chroma_size(size);
  return samples_of({{data[0], stride, size.width, size.height},
                     {data[1], chroma_stride, chroma.width, chroma.height},
                     {data[2], chroma_stride, chroma.width, chroma.height}});
}

std::string downloaded(const AVFrame& on_gpu) {
  require(on_gpu.format == AV_PIX_FMT_CUDA, "use NVDEC");
  const OwnedFrame nv12(av_frame_alloc());
  require(av_hwframe_transfer_data(nv12.get(), &on_gpu, 0) == 0, "download a picture");
  const Size size{on_gpu.width, on_gpu.height};
  BufferPool pool;
  const Picture planar = Picture{}.blank_like(pool, size);
  for (int y = 0; y < size.height / 2; ++y) {
    for (int x = 0; x < size.width / 2; ++x) {
      planar.cb.at(x, y) = nv12->data[1][y * nv12->linesize[1] + 2 * x];
      planar.cr.at(x, y) = nv12->data[1][y * nv12->linesize[1] + 2 * x + 1];
    }
  }
  std::uint8_t* const planes[] = {nv12->data[0], planar.cb.data, planar.cr.data};
  return samples_of_planes(size, planes, nv12->linesize[0], planar.cb.stride);
}

std::vector<std::string> decode_with_libavcodec(const AccessUnits& units, bool on_gpu) {
  const AVCodec* codec = avcodec_find_decoder(AV_CODEC_ID_H264);
  const Owned<AVCodecContext, avcodec_free_context> context(avcodec_alloc_context3(codec));
  context->err_recognition = AV_EF_EXPLODE | AV_EF_BITSTREAM | AV_EF_COMPLIANT | AV_EF_AGGRESSIVE;
  if (on_gpu) {
    require(av_hwdevice_ctx_create(&context->hw_device_ctx, AV_HWDEVICE_TYPE_CUDA, "0", nullptr,
                                   0) == 0,
            "open the GPU");
  }
  require(avcodec_open2(context.get(), codec, nullptr) == 0, "open");
  std::vector<std::string> pictures;
  for (const h264::AccessUnit& unit : units) {
    const std::string bytes = annex_b(unit);
    const Owned<AVPacket, av_packet_free> packet(av_packet_alloc());
    require(av_new_packet(packet.get(), static_cast<int>(bytes.size())) == 0, "make a packet");
    std::ranges::copy(bytes, packet->data);
    require(avcodec_send_packet(context.get(), packet.get()) == 0, "read an access unit");
    const OwnedFrame frame(av_frame_alloc());
    require(avcodec_receive_frame(context.get(), frame.get()) == 0, "give its picture at once");
    require(frame->decode_error_flags == 0, "do without concealment");
    pictures.push_back(on_gpu ? downloaded(*frame)
                              : samples_of_planes({frame->width, frame->height}, frame->data,
                                                  frame->linesize[0], frame->linesize[1]));
  }
  return pictures;
}

}  // namespace

std::string samples_of(const Planes& planes) {
  std::string bytes = fmt::format("{}x{} ", planes.y.width, planes.y.height);
  for (const Plane& plane : {planes.y, planes.cb, planes.cr}) {
    for (int y = 0; y < plane.height; ++y) {
      bytes.append(reinterpret_cast<const char*>(plane.row(y)), plane.width);
    }
  }
  return bytes;
}

std::string annex_b(const h264::AccessUnit& unit) {
  return unit.keyframe ? *unit.parameter_sets + unit.bytes : unit.bytes;
}

std::vector<std::string> decode_with_ffmpeg(const AccessUnits& units) {
  return decode_with_libavcodec(units, false);
}

std::vector<std::string> decode_with_nvdec(const AccessUnits& units) {
  return decode_with_libavcodec(units, true);
}

std::vector<std::string> decode_with_openh264(const AccessUnits& units) {
  ISVCDecoder* created = nullptr;
  require(WelsCreateDecoder(&created) == 0, "be made");
  const Owned<ISVCDecoder, WelsDestroyDecoder> decoder(created);
  SDecodingParam parameters{};
  parameters.eEcActiveIdc = ERROR_CON_DISABLE;
  parameters.sVideoProperty.eVideoBsType = VIDEO_BITSTREAM_AVC;
  require(decoder->Initialize(&parameters) == 0, "open");
  std::vector<std::string> pictures;
  for (const h264::AccessUnit& unit : units) {
    const std::string bytes = annex_b(unit);
    std::uint8_t* planes[3] = {};
    SBufferInfo info{};
    require(
        decoder->DecodeFrameNoDelay(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                    static_cast<int>(bytes.size()), planes, &info) == dsErrorFree,
        "read an access unit");
    require(info.iBufferStatus == 1, "give its picture at once");
    const SSysMEMBuffer& layout = info.UsrData.sSystemBuffer;
    pictures.push_back(samples_of_planes({layout.iWidth, layout.iHeight}, planes, layout.iStride[0],
                                         layout.iStride[1]));
  }
  return pictures;
}

}  // namespace cutwater::test
