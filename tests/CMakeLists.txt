find_package(GTest REQUIRED)
include(GoogleTest)

# cutwater_tests(FOLDER library...) makes FOLDER-tests from the sources in and under the folder,
# except those in a cuda/ folder, which the caller adds if the build has CUDA, and those in a
# folder that makes its own program.
function(cutwater_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(FILTER sources EXCLUDE REGEX "(^|/)cuda/")
  file(GLOB own_programs RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(inner IN LISTS own_programs)
    cmake_path(GET inner PARENT_PATH inner)
    list(FILTER sources EXCLUDE REGEX ^${inner}/)
    add_subdirectory(${inner})
  endforeach()
  add_executable(${folder}-tests ${sources})
  target_link_libraries(${folder}-tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_precompile_headers(${folder}-tests
    PRIVATE <gtest/gtest.h> <gmock/gmock.h> ${CUTWATER_PRECOMPILED_HEADERS})
  join_by_folder(${folder}-tests)
  if(CUTWATER_SANITIZE)
    # On GoogleTest's templates these checks double the time to compile.
    target_compile_options(${folder}-tests PRIVATE
      -fno-sanitize=undefined -fno-sanitize-address-use-after-scope)
  elseif(NOT folder STREQUAL stages)
    # This compiles much faster. Only the stages' plain references need more.
    target_compile_options(${folder}-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  endif()
  gtest_discover_tests(${folder}-tests
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
endfunction()

add_test(NAME Layers.IncludeOnlyWhatTheyMay COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers_test)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
