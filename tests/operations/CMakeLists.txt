# The try-* scripts need root and take minutes, so ctest does not run them.

add_test(NAME Monitoring.AlertsFireWhenTheyShould
  COMMAND promtool test rules ${CMAKE_CURRENT_SOURCE_DIR}/alerts_test.yml)
