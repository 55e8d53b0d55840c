# Graphs and a second solver, for tests and benchmarks. libmaxflow is GPL, so the daemon never
# links this library.
find_path(MAXFLOW_INCLUDE_DIR maxflow.h PATH_SUFFIXES maxflow-3.0 REQUIRED)
find_library(MAXFLOW_LIBRARY maxflow REQUIRED)
cutwater_library(test_cuts
  SOURCES *.cpp
  PUBLIC cutwater_stages
  PRIVATE cutwater_cpu cutwater_test_support ${MAXFLOW_LIBRARY})
target_include_directories(cutwater_test_cuts SYSTEM PRIVATE ${MAXFLOW_INCLUDE_DIR})

if(CUTWATER_WITH_CUDA)
  target_sources(cutwater_test_cuts PRIVATE cuda/gpu_cut.cpp)
  target_link_libraries(cutwater_test_cuts PRIVATE cutwater_gpu)
else()
  target_sources(cutwater_test_cuts PRIVATE no_cuda/gpu_cut.cpp)
endif()
