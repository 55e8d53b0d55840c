# ThreadSanitizer cannot see the locks inside GLib and FFmpeg, so it gets the tests of the ring,
# the pools, the scheduler and the queues, with only the sources that those need.
if(NOT CUTWATER_SANITIZE STREQUAL thread)
  return()
endif()

find_package(spdlog REQUIRED)
pkg_check_modules(THREAD_TESTS REQUIRED IMPORTED_TARGET libavcodec libavutil)

set(sources
  core/buffer_pool core/frame_ring core/log core/scheduler core/workers
  ingest/ffmpeg ingest/packet_queue ingest/rtp_frames
  output/io_thread output/queued_sink output/reporter
  tests/core/buffer_pool_test tests/core/scheduler_test
  tests/ingest/packet_queue_test tests/output/queue_test)
list(TRANSFORM sources REPLACE .+ ${PROJECT_SOURCE_DIR}/\\0.cpp)

add_executable(thread-tests ${sources})
target_include_directories(thread-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_precompile_headers(thread-tests PRIVATE <gmock/gmock.h> ${CUTWATER_PRECOMPILED_HEADERS})
target_link_libraries(thread-tests
  PRIVATE spdlog::spdlog PkgConfig::THREAD_TESTS GTest::gmock GTest::gtest_main)
