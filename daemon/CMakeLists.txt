find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib libcrypto libssl)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)

cutwater_library(daemon
  SOURCES commands/*.cpp config/*.cpp http/*.cpp process/*.cpp run/*.cpp system/*.cpp
  PUBLIC cutwater_cpu cutwater_gpu cutwater_ingest cutwater_output PkgConfig::PROMETHEUS
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::HTTPLIB PkgConfig::SYSTEMD)
target_compile_definitions(cutwater_daemon PRIVATE CUTWATER_VERSION="${PROJECT_VERSION}")

add_executable(cutwater main.cpp)
target_link_libraries(cutwater PRIVATE cutwater_daemon)
