cutwater_tests(stages cutwater_cpu cutwater_gpu cutwater_test_cuts cutwater_test_support opencv ${STB})
