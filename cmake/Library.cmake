# Reading these takes half of the time that a typical file needs to compile.
set(CUTWATER_PRECOMPILED_HEADERS
  algorithm chrono cmath condition_variable deque filesystem functional map memory mutex optional
  random ranges span string thread variant vector fmt/format.h)
list(TRANSFORM CUTWATER_PRECOMPILED_HEADERS REPLACE .+ "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")

option(CUTWATER_UNITY "Compile the sources of each folder as one file" OFF)

# A folder's files instantiate much the same templates, so a build from scratch is far quicker with
# them joined. For that, no two files in a folder may give a private name to different things.
function(join_by_folder target)
  if(NOT CUTWATER_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # Joining makes these warnings false. Lint still checks each file for shadowed names.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-shadow;-Wno-subobject-linkage>")
  # On files this large, g++ would spend a third of its time collecting its own garbage.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1048576>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# cutwater_library(NAME SOURCES glob... [PUBLIC library...] [PRIVATE library...])
#
# Makes the static library cutwater_NAME. It is also linked on its own, with undefined symbols
# refused, so a folder cannot call into one that it does not list.
function(cutwater_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_library(cutwater_${name} STATIC ${sources})
  target_include_directories(cutwater_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(cutwater_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_precompile_headers(cutwater_${name} PRIVATE ${CUTWATER_PRECOMPILED_HEADERS})
  join_by_folder(cutwater_${name})

  if(CUTWATER_SANITIZE)
    return()
  endif()

  add_executable(links_alone_${name} ${PROJECT_SOURCE_DIR}/cmake/empty_main.cpp)
  target_link_libraries(links_alone_${name} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,cutwater_${name}>")
  set_target_properties(links_alone_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
