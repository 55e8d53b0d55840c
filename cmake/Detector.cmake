# The person detector, which models/get-detector puts beside the program.

option(CUTWATER_DETECTOR "Get the person detector, which hiding the foreground needs" ON)
set(CUTWATER_DETR_DIR "" CACHE PATH
  "A folder with facebook/detr-resnet-50's model.safetensors, to use instead of downloading it")
if(DEFINED ENV{CUTWATER_DETR_DIR})
  file(REAL_PATH "$ENV{CUTWATER_DETR_DIR}" CUTWATER_DETR_DIR)
endif()
if(DEFINED ENV{CUTWATER_DETECTOR})
  set(CUTWATER_DETECTOR "$ENV{CUTWATER_DETECTOR}")
endif()
if(NOT CUTWATER_DETECTOR)
  return()
endif()

set(get_detector
  "\"${PROJECT_SOURCE_DIR}/models/get-detector\" \"${PROJECT_BINARY_DIR}\" \"${CUTWATER_DETR_DIR}\"")

# A program without it refuses the default redaction, so a failure here fails the build.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/get_detector.cmake @ONLY CONTENT [[
execute_process(COMMAND @get_detector@ RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "The person detector, which hiding the foreground needs, could not be made. "
    "Set CUTWATER_DETR_DIR to a folder with its weights, or CUTWATER_DETECTOR=OFF to build without "
    "it.")
endif()
]])
add_custom_target(detector
  COMMAND ${CMAKE_COMMAND} -P ${PROJECT_BINARY_DIR}/generated/get_detector.cmake
  COMMENT "Checking the person detector" VERBATIM)
add_dependencies(cutwater detector)

# The files in the build folder are links into a cache, so their targets are what is installed.
install(CODE "
  set(built [[${PROJECT_BINARY_DIR}]])
  if(NOT EXISTS \"\${built}/people.onnx\")
    include(\"\${built}/generated/get_detector.cmake\")
  endif()")
install(CODE [[
  foreach(target share/cutwater/people.onnx lib/cutwater/libonnxruntime.so
                 share/doc/cutwater/onnxruntime-licences.txt)
    cmake_path(GET target FILENAME name)
    cmake_path(GET target PARENT_PATH folder)
    file(REAL_PATH "${built}/${name}" source)
    file(INSTALL "${source}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}")
  endforeach()]])
install(FILES models/NOTICE DESTINATION share/doc/cutwater RENAME people-notice.txt)
