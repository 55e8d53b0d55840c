# Debian ships OpenCV's CMake and pkg-config files only with all of its modules.
find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_IMGPROC opencv_imgproc REQUIRED)
add_library(opencv INTERFACE)
target_include_directories(opencv SYSTEM INTERFACE ${OPENCV_INCLUDE_DIR})
target_link_libraries(opencv INTERFACE ${OPENCV_IMGPROC} ${OPENCV_CORE})

cutwater_library(cpu SOURCES *.cpp */*.cpp PUBLIC cutwater_pipeline PRIVATE opencv)
add_shared_steps(cpu cpp cpu/engine/context.hpp)
# Vectors are passed only between functions that are inlined into each other.
set_property(SOURCE cut/max_flow.cpp PROPERTY COMPILE_OPTIONS -Wno-psabi)
if(CUTWATER_SANITIZE)
  # The tests spend most of their time in these loops.
  target_compile_options(cutwater_cpu PRIVATE -O1)
endif()
