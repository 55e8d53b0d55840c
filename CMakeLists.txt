cmake_minimum_required(VERSION 3.25)
project(cutwater VERSION 0.2.0 DESCRIPTION "Real-time GPU video daemon" LANGUAGES C CXX)

include(cmake/Sanitize.cmake)
include(cmake/Toolchain.cmake)
include(cmake/Cuda.cmake)
include(cmake/Library.cmake)
include(CTest)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

foreach(folder core stages pipeline cpu gpu media ingest output daemon)
  add_subdirectory(${folder})
endforeach()

include(cmake/Detector.cmake)
include(cmake/Features.cmake)
include(cmake/Install.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
  if(NOT CUTWATER_SANITIZE)
    add_subdirectory(bench)  # It shares the tests' graphs and peers.
  endif()
endif()
