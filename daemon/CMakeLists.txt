find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(HTTP_SERVER REQUIRED IMPORTED_TARGET glib-2.0 libcrypto libssl)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)

cutwater_library(daemon
  SOURCES commands/*.cpp config/*.cpp http/*.cpp http/routes/*.cpp http/server/*.cpp
    process/*.cpp run/*.cpp system/*.cpp
  PUBLIC cutwater_cpu cutwater_gpu cutwater_ingest cutwater_output PkgConfig::PROMETHEUS
  PRIVATE Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::HTTP_SERVER
    PkgConfig::SYSTEMD)
target_compile_definitions(cutwater_daemon PRIVATE CUTWATER_VERSION="${PROJECT_VERSION}")
set_source_files_properties(http/server/protocol.cpp
  PROPERTIES COMPILE_DEFINITIONS BOOST_BEAST_USE_STD_STRING_VIEW)
set_source_files_properties(http/server/connection.cpp http/server/server.cpp http/server/socket.cpp
  PROPERTIES COMPILE_DEFINITIONS BOOST_ASIO_NO_DEPRECATED)

file(GLOB page_files CONFIGURE_DEPENDS http/page/*.html http/page/*.css http/page/*.js http/page/*.svg)
set(embed_page ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake)
add_custom_command(OUTPUT page_files.cpp DEPENDS ${page_files} ${embed_page} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=page_files.cpp -P ${embed_page})
target_sources(cutwater_daemon PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)

add_executable(cutwater main.cpp)
target_link_libraries(cutwater PRIVATE cutwater_daemon)
