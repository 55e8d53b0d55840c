find_package(nlohmann_json REQUIRED)
pkg_check_modules(HTTP_CLIENT REQUIRED IMPORTED_TARGET cpp-httplib)

cutwater_tests(e2e cutwater_test_support nlohmann_json::nlohmann_json PkgConfig::HTTP_CLIENT)
add_dependencies(e2e-tests cutwater)

# The broker is in sbin, which is not on every user's PATH.
find_program(MOSQUITTO_PROGRAM mosquitto PATHS /usr/sbin)
target_compile_definitions(e2e-tests PRIVATE
  CUTWATER_PROGRAM="$<TARGET_FILE:cutwater>"
  CUTWATER_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  CUTWATER_BUILD_DIR="${PROJECT_BINARY_DIR}"
  CMAKE_PROGRAM="${CMAKE_COMMAND}"
  MOSQUITTO_PROGRAM="${MOSQUITTO_PROGRAM}")

# These fill the GPU's memory, so nothing else may run meanwhile.
if(CUTWATER_WITH_CUDA)
  add_executable(gpu-memory-tests cuda/camera_memory_test.cpp camera_site.cpp running_daemon.cpp)
  target_link_libraries(gpu-memory-tests PRIVATE
    $<TARGET_PROPERTY:e2e-tests,LINK_LIBRARIES> cutwater_gpu_runtime)
  target_compile_definitions(gpu-memory-tests PRIVATE $<TARGET_PROPERTY:e2e-tests,COMPILE_DEFINITIONS>)
  add_dependencies(gpu-memory-tests cutwater)
  gtest_discover_tests(gpu-memory-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600 RUN_SERIAL ON)
endif()
