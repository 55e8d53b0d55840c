cutwater_tests(output cutwater_output cutwater_cpu cutwater_gpu cutwater_test_support)
if(CUTWATER_WITH_CUDA)
  target_sources(output-tests PRIVATE cuda/nvjpeg_test.cpp)
endif()

# The broker is in sbin, which is not on every user's PATH.
find_program(MOSQUITTO_PROGRAM mosquitto PATHS /usr/sbin)
set_source_files_properties(mqtt_test.cpp PROPERTIES
  COMPILE_DEFINITIONS MOSQUITTO_PROGRAM="${MOSQUITTO_PROGRAM}")
