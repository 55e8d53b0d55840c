if(CUTWATER_WITH_CUDA)
  cutwater_library(gpu_runtime
    SOURCES runtime/*.cpp runtime/*.cu
    PUBLIC cutwater_core CUDA::cudart_static)
  cutwater_library(gpu
    SOURCES *.cpp cut/*.cu engine/*.cpp engine/*.cu filter/*.cpp filter/*.cu
    PUBLIC cutwater_gpu_runtime cutwater_pipeline)
  add_shared_steps(gpu cu gpu/engine/for_each.cuh gpu/engine/team.cuh)
  # This file takes longest by far, so its architectures compile side by side.
  set_source_files_properties(filter/median_network.cu PROPERTIES COMPILE_OPTIONS --threads=0)
else()
  cutwater_library(gpu SOURCES absent/*.cpp PUBLIC cutwater_pipeline)
endif()
