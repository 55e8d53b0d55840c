# Writes features.txt, which says what this build can and cannot do. It is installed with the manual,
# and packaging/make-deb prints it.

function(write_features file)
  cmake_host_system_information(RESULT system QUERY DISTRIB_PRETTY_NAME)
  set(text "cutwater ${PROJECT_VERSION}, built for ${system}:\n")

  if(CUTWATER_WITH_CUDA)
    string(REGEX REPLACE "-[a-z]+" "" architectures "${CMAKE_CUDA_ARCHITECTURES}")
    list(TRANSFORM architectures PREPEND sm_)
    list(JOIN architectures ", " architectures)
    string(APPEND text "- It can use NVIDIA GPUs (${architectures}) whose driver supports CUDA "
      "${CUDAToolkit_VERSION_MAJOR}, and it uses the CPU where there is none.\n")
    if(NVJPEG_INCLUDE_DIR)
      string(APPEND text "- It can encode JPEG on the GPU, where "
        "libnvjpeg.so.${CUDAToolkit_VERSION_MAJOR} is installed.\n")
    else()
      string(APPEND text "- It cannot encode JPEG on the GPU, because the CUDA toolkit had no "
        "nvjpeg.h. MJPEG and snapshots use the CPU.\n")
    endif()
  else()
    string(APPEND text "- It cannot use a GPU, because ${CUTWATER_NO_CUDA_REASON}. "
      "Everything runs on the CPU.\n")
  endif()

  if(CUTWATER_DETECTOR)
    string(APPEND text "- It can hide people, and includes the person detector for that.\n")
  else()
    string(APPEND text "- It has no person detector, so it cannot hide the foreground unless the "
      "config says `find_people: false`.\n")
  endif()
  file(WRITE ${file} "${text}")
endfunction()

write_features(${PROJECT_BINARY_DIR}/features.txt)
install(FILES ${PROJECT_BINARY_DIR}/features.txt DESTINATION share/doc/cutwater)
