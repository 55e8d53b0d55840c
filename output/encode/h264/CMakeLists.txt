if(CUTWATER_WITH_CUDA)
  cutwater_library(h264
    SOURCES *.cpp cuda/*.cpp cuda/*.cu
    PUBLIC cutwater_core
    PRIVATE cutwater_gpu_runtime)
else()
  cutwater_library(h264 SOURCES *.cpp no_cuda/*.cpp PUBLIC cutwater_core)
endif()
