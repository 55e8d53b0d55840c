find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cutwater-bench ${sources})
target_link_libraries(cutwater-bench
  PRIVATE cutwater_cpu cutwater_gpu cutwater_test_cuts cutwater_test_support
          CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(cutwater-bench cutwater)

if(CUTWATER_WITH_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cpp gpu/*.cu)
  target_sources(cutwater-bench PRIVATE ${gpu_sources} peers/x264.cpp)
  pkg_check_modules(BENCH_FFMPEG REQUIRED IMPORTED_TARGET libavcodec libavutil)
  target_link_libraries(cutwater-bench PRIVATE cutwater_h264 cutwater_media opencv
    PkgConfig::BENCH_FFMPEG)
  set_property(SOURCE sections.cpp APPEND PROPERTY COMPILE_DEFINITIONS CUTWATER_WITH_CUDA)
endif()

# optional_peer(NAME HEADER library...) builds peers/NAME.cpp if that library is installed,
# and otherwise peers/no_NAME.cpp.
function(optional_peer name header)
  find_path(${name}_INCLUDE_DIR ${header} HINTS ${CUDAToolkit_INCLUDE_DIRS} ${OPENCV_INCLUDE_DIR})
  set(found ${${name}_INCLUDE_DIR})
  foreach(library IN LISTS ARGN)
    find_library(${library}_LIBRARY ${library}
      HINTS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_BIN_DIR}/../lib64)
    list(APPEND found ${${library}_LIBRARY})
  endforeach()
  if(found MATCHES NOTFOUND)
    message(STATUS "cutwater-bench is built without its peer ${name}")
    target_sources(cutwater-bench PRIVATE peers/no_${name}.cpp)
    return()
  endif()
  list(POP_FRONT found include_dir)
  target_sources(cutwater-bench PRIVATE peers/${name}.cpp)
  target_include_directories(cutwater-bench SYSTEM PRIVATE ${include_dir})
  target_link_libraries(cutwater-bench PRIVATE ${found})
endfunction()

optional_peer(mog2 opencv2/video/background_segm.hpp opencv_video opencv_imgproc opencv_core)
if(CUTWATER_WITH_CUDA)
  optional_peer(npp nppi_filtering_functions.h nppif nppial nppc)
  optional_peer(cudnn cudnn.h cudnn)
endif()

# These are built on the tests' RTSP camera.
if(BUILD_TESTING)
  add_subdirectory(load)
  add_subdirectory(soak)
endif()
