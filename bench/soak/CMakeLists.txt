pkg_check_modules(SOAK REQUIRED IMPORTED_TARGET cpp-httplib gio-2.0)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cutwater-soak ${sources} ../load/rtsp_counter.cpp ../load/scrape.cpp ../load/usage.cpp)
target_link_libraries(cutwater-soak PRIVATE cutwater_test_support CLI11::CLI11 PkgConfig::SOAK)
add_dependencies(cutwater-soak cutwater)
