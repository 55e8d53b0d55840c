# What `cmake --install` puts under the prefix. It writes nothing to /etc.

install(TARGETS cutwater DESTINATION bin)
install(DIRECTORY configs DESTINATION share/cutwater)
install(FILES packaging/cutwater.1 DESTINATION share/man/man1)
install(FILES systemd/cutwater.sysusers DESTINATION lib/sysusers.d RENAME cutwater.conf)

# Laid out as in the checkout, so that the pages' links hold.
install(FILES CHANGELOG.md CONTRIBUTING.md README.md DESTINATION share/doc/cutwater)
install(DIRECTORY docs DESTINATION share/doc/cutwater)
install(CODE [[
  file(CREATE_LINK ../../cutwater/configs
    "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/doc/cutwater/configs" SYMBOLIC)]])

# The unit names the program and its manual by full paths, which `--prefix` can still change.
install(FILES systemd/cutwater.service DESTINATION lib/systemd/system)
install(CODE "file(READ [[${PROJECT_SOURCE_DIR}/systemd/cutwater.service]] unit)")
install(CODE [[
  string(REGEX REPLACE "/usr/(bin|share/doc)/cutwater" "${CMAKE_INSTALL_PREFIX}/\\1/cutwater"
    unit "${unit}")
  file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/systemd/system/cutwater.service"
    "${unit}")]])
