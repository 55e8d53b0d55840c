find_package(Eigen3 REQUIRED NO_MODULE)

cutwater_tests(stages cutwater_cpu cutwater_gpu cutwater_test_cuts cutwater_test_support
  Eigen3::Eigen opencv ${STB})

add_test(NAME Detector.ABuildThatCannotGetItFails
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/privacy/get_detector_test)
