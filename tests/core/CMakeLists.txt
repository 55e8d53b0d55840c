cutwater_tests(core cutwater_core)
