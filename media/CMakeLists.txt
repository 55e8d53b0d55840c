pkg_check_modules(MEDIA_FFMPEG REQUIRED IMPORTED_TARGET
  libavcodec libavformat libavutil libswresample libswscale)
pkg_check_modules(MEDIA_GSTREAMER REQUIRED IMPORTED_TARGET gstreamer-app-1.0 gstreamer-video-1.0)

cutwater_library(media
  SOURCES *.cpp */*.cpp
  PUBLIC cutwater_core
  PRIVATE PkgConfig::MEDIA_FFMPEG PkgConfig::MEDIA_GSTREAMER ${CMAKE_DL_LIBS})
