# The live page in headless Chromium. With CUTWATER_SCREENSHOTS set to a folder, pictures go there.
file(GLOB scripts CONFIGURE_DEPENDS *_test.js)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME Page.${name} COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} node ${script} $<TARGET_FILE:cutwater>)
  set_tests_properties(Page.${name} PROPERTIES TIMEOUT 600 PROCESSORS 2)
endforeach()
