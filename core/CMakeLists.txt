find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)

cutwater_library(core
  SOURCES base/*.cpp net/*.cpp picture/*.cpp settings/*.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE spdlog::spdlog yaml-cpp)
