find_package(nlohmann_json REQUIRED)
pkg_check_modules(OUTPUT_FFMPEG REQUIRED IMPORTED_TARGET libavcodec libavformat libavutil libswscale)
pkg_check_modules(OUTPUT_GSTREAMER REQUIRED IMPORTED_TARGET
  gio-2.0 gstreamer-app-1.0 gstreamer-base-1.0
  gstreamer-rtsp-1.0 gstreamer-rtsp-server-1.0 gstreamer-video-1.0)
pkg_check_modules(MOSQUITTO REQUIRED IMPORTED_TARGET libmosquitto)

if(CUTWATER_WITH_CUDA)
  set(gpu_sources encode/backends/cuda/*.cpp)
  set(gpu_libraries cutwater_gpu_runtime)
  find_path(NVJPEG_INCLUDE_DIR nvjpeg.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
else()
  set(gpu_sources encode/backends/no_cuda/*.cpp)
endif()

# nvJPEG is loaded at run time, so the build needs its header alone.
if(CUTWATER_WITH_CUDA AND NVJPEG_INCLUDE_DIR)
  set(nvjpeg_sources encode/jpeg/nvjpeg/*.cpp encode/jpeg/nvjpeg/*.cu)
  add_library(nvjpeg_header INTERFACE)
  target_include_directories(nvjpeg_header SYSTEM INTERFACE ${NVJPEG_INCLUDE_DIR})
  set(nvjpeg_libraries nvjpeg_header ${CMAKE_DL_LIBS})
else()
  message(STATUS "No nvjpeg.h in use: this build of cutwater encodes JPEG on the CPU")
  set(nvjpeg_sources encode/jpeg/no_nvjpeg/*.cpp)
endif()

add_subdirectory(encode/h264)

cutwater_library(output
  SOURCES *.cpp */*.cpp encode/backends/*.cpp encode/jpeg/*.cpp ${gpu_sources} ${nvjpeg_sources}
  PUBLIC cutwater_media cutwater_pipeline
  PRIVATE cutwater_h264 PkgConfig::OUTPUT_FFMPEG PkgConfig::OUTPUT_GSTREAMER PkgConfig::MOSQUITTO
          nlohmann_json::nlohmann_json ${gpu_libraries} ${nvjpeg_libraries})
