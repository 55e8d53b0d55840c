pkg_check_modules(TEST_CAMERA REQUIRED IMPORTED_TARGET
  gio-2.0 gstreamer-rtsp-1.0 gstreamer-rtsp-server-1.0
  gstreamer-app-1.0 gstreamer-rtp-1.0 libavformat libavcodec libavutil)

cutwater_library(test_support SOURCES *.cpp PUBLIC cutwater_core PRIVATE PkgConfig::TEST_CAMERA)
