pkg_check_modules(LOAD REQUIRED IMPORTED_TARGET cpp-httplib gio-2.0 libavcodec)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cutwater-load ${sources} ../report.cpp)
target_link_libraries(cutwater-load PRIVATE
  cutwater_ingest cutwater_test_support CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::LOAD)
