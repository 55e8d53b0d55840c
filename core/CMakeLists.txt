find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)

cutwater_library(core
  SOURCES base/*.cpp net/*.cpp picture/*.cpp settings/*.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE yaml-cpp PkgConfig::GLIB)
