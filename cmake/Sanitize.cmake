# Builds for the sanitizers, made to compile quickly. `./dev sanitize` and `./dev fuzz` use them.

set(CUTWATER_SANITIZE "" CACHE STRING "What to give to -fsanitize=, such as address,undefined")
if(NOT CUTWATER_SANITIZE)
  return()
endif()

set(CUTWATER_CUDA OFF)
set(CUTWATER_UNITY ON CACHE BOOL "Compile the sources of each folder as one file")
set(CMAKE_BUILD_TYPE Sanitize)
# The sanitizers cause false warnings, and the ordinary build reports the true ones.
add_compile_options(-w -Og -g1 -fno-omit-frame-pointer
  -fsanitize=${CUTWATER_SANITIZE} -fno-sanitize-recover=all)
add_link_options(-fsanitize=${CUTWATER_SANITIZE})
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # As a shared library, UBSan ignores log_path.
  add_link_options(-static-libasan -static-libubsan)
endif()

if(CUTWATER_SANITIZE MATCHES address)
  add_library(library_startup OBJECT tests/sanitizers/library_startup.cpp)
  link_libraries(library_startup)
endif()

# CTest starts each test through this script.
set(CMAKE_CROSSCOMPILING_EMULATOR ${PROJECT_SOURCE_DIR}/tests/sanitizers/run)
