pkg_check_modules(INGEST_FFMPEG REQUIRED IMPORTED_TARGET
  libavformat libavdevice libavcodec libavfilter libswscale libavutil)
pkg_check_modules(INGEST_GIO REQUIRED IMPORTED_TARGET gio-2.0)

if(CUTWATER_WITH_CUDA)
  set(nvdec_sources decode/cuda/*.cpp)
  set(nvdec_libraries cutwater_gpu_runtime)
else()
  set(nvdec_sources decode/absent/*.cpp)
endif()

cutwater_library(ingest
  SOURCES *.cpp decode/*.cpp demux/*.cpp live/*.cpp rtsp/*.cpp rtsp/rtp/*.cpp time/*.cpp
    ${nvdec_sources}
  PUBLIC cutwater_media
  PRIVATE PkgConfig::INGEST_FFMPEG PkgConfig::INGEST_GIO ${nvdec_libraries})
