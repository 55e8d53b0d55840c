pkg_check_modules(INGEST_TESTS REQUIRED IMPORTED_TARGET libavcodec glib-2.0)

cutwater_tests(ingest cutwater_ingest cutwater_test_support PkgConfig::INGEST_TESTS)

if(CUTWATER_WITH_CUDA)
  target_sources(ingest-tests PRIVATE cuda/nvdec_test.cpp)
  target_link_libraries(ingest-tests PRIVATE cutwater_gpu_runtime)
endif()
