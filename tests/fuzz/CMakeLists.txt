# One libFuzzer target for each file here. Every build compiles them; `./dev fuzz` runs them.
file(GLOB targets CONFIGURE_DEPENDS *.cpp)
pkg_check_modules(FUZZ_TARGETS REQUIRED IMPORTED_TARGET libavcodec)

if(NOT CUTWATER_SANITIZE)
  add_library(fuzz_targets OBJECT ${targets})
  target_link_libraries(fuzz_targets PRIVATE cutwater_stages PkgConfig::FUZZ_TARGETS)
  # Nothing runs this code.
  target_compile_options(fuzz_targets PRIVATE -O0)
elseif(CUTWATER_SANITIZE MATCHES fuzzer)
  add_custom_target(fuzzers)
  foreach(source IN LISTS targets)
    cmake_path(GET source STEM name)
    add_executable(fuzz-${name} ${source})
    target_link_libraries(fuzz-${name} PRIVATE cutwater_daemon PkgConfig::FUZZ_TARGETS)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${name})
  endforeach()
endif()
