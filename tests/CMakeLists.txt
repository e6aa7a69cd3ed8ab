pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support/support.c support/objdump.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC hl_base PkgConfig::cmocka)

# Makes a test of each *_test.c in a folder, linked with the given libraries.
function(hotlens_tests folder label)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.c)
  foreach(source ${sources})
    get_filename_component(stem ${source} NAME_WE)
    string(REPLACE "/" "_" name ${folder}_${stem})
    add_executable(${name} ${source})
    target_link_libraries(${name} test_support ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 1500)
  endforeach()
endfunction()

hotlens_tests(base unit)
hotlens_tests(disasm unit hl_disasm)
hotlens_tests(resolve/elf unit hl_resolve)
