# What `cmake --install` puts under the prefix. It writes nothing to /etc.

install(TARGETS cutwater DESTINATION bin)
install(DIRECTORY configs DESTINATION share/cutwater)
install(DIRECTORY docs/ DESTINATION share/doc/cutwater)
install(FILES systemd/cutwater.sysusers DESTINATION lib/sysusers.d RENAME cutwater.conf)

# The unit names the program by its full path, which `--prefix` can still change.
install(CODE "
  file(READ [[${PROJECT_SOURCE_DIR}/systemd/cutwater.service]] unit)
  string(REPLACE /usr/bin/cutwater \"\${CMAKE_INSTALL_PREFIX}/bin/cutwater\" unit \"\${unit}\")
  file(WRITE [[${PROJECT_BINARY_DIR}/cutwater.service]] \"\${unit}\")")
install(FILES ${PROJECT_BINARY_DIR}/cutwater.service DESTINATION lib/systemd/system)
