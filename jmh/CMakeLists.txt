file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(jar ${HOTLENS_PARTS_DIR}/hotlens-jmh.jar)
add_custom_command(
  OUTPUT ${jar}
  COMMAND ${HOTLENS_MAVEN} -Dbuild.folder=${CMAKE_CURRENT_BINARY_DIR}/target package
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_BINARY_DIR}/target/hotlens-jmh.jar ${jar}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS pom.xml ${sources})
add_custom_target(plugin ALL DEPENDS ${jar})
