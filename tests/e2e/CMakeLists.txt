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
