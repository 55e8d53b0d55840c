pkg_check_modules(INGEST_TESTS REQUIRED IMPORTED_TARGET cpp-httplib libavcodec)

cutwater_tests(ingest cutwater_ingest cutwater_test_support PkgConfig::INGEST_TESTS)

if(CUTWATER_WITH_CUDA)
  target_sources(ingest-tests PRIVATE cuda/nvdec_test.cpp)
  target_link_libraries(ingest-tests PRIVATE cutwater_gpu_runtime)
endif()

# Any compiler checks the fuzz target, but only Clang can link it.
add_library(ingest_fuzz_target OBJECT fuzz/parsers.cpp)
target_link_libraries(ingest_fuzz_target PUBLIC cutwater_core PkgConfig::INGEST_TESTS)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(fuzzed address.cpp ffmpeg.cpp rtp_frames.cpp)
  list(TRANSFORM fuzzed PREPEND ${PROJECT_SOURCE_DIR}/ingest/)
  pkg_check_modules(INGEST_FUZZ REQUIRED IMPORTED_TARGET glib-2.0 libavutil)
  add_executable(ingest-fuzz EXCLUDE_FROM_ALL ${fuzzed})
  target_link_libraries(ingest-fuzz PRIVATE ingest_fuzz_target PkgConfig::INGEST_FUZZ)
  target_compile_options(ingest-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_options(ingest-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
endif()
