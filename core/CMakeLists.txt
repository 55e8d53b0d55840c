find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(STB stb REQUIRED)

cutwater_library(core
  SOURCES *.cpp settings/*.cpp solver/*.cpp stages/*.cpp models/*.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE spdlog::spdlog yaml-cpp ${STB})
