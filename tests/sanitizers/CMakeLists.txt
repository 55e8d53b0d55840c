# ThreadSanitizer cannot see the locks inside GLib and FFmpeg, so it gets the tests of the ring,
# the pools, the scheduler and the queues, with only the sources that those need.
if(NOT CUTWATER_SANITIZE STREQUAL thread)
  return()
endif()

pkg_check_modules(THREAD_TESTS REQUIRED IMPORTED_TARGET libavcodec libavutil libswresample)

set(sources
  pipeline/frame_ring pipeline/scheduler pipeline/workers
  media/ffmpeg/aac_transcoder media/ffmpeg/convert media/ffmpeg/handles
  media/packet media/stream_format
  ingest/live/packet_queue ingest/live/stall_detector
  output/fanout/codec_adapter output/fanout/pooled_task output/fanout/queued_sink output/fanout/reporter
  output/fanout/silence_filler
  tests/core/buffer_pool_test tests/pipeline/scheduler_test
  tests/ingest/live/packet_queue_test tests/output/pooled_task_test tests/output/queue_test)
list(TRANSFORM sources REPLACE .+ ${PROJECT_SOURCE_DIR}/\\0.cpp)

add_executable(thread-tests ${sources})
target_precompile_headers(thread-tests PRIVATE <gmock/gmock.h> ${CUTWATER_PRECOMPILED_HEADERS})
join_by_folder(thread-tests)
target_link_libraries(thread-tests
  PRIVATE cutwater_stages PkgConfig::THREAD_TESTS GTest::gmock GTest::gtest_main)
