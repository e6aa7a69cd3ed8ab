# One library per folder. A folder may include only from the folders it links.
function(hotlens_folder folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(hl_${folder} STATIC ${sources})
  target_link_libraries(hl_${folder} PUBLIC ${ARGN})
endfunction()

hotlens_folder(base m)
target_include_directories(hl_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(hl_base SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_compile_definitions(hl_base PUBLIC HL_VERSION="${PROJECT_VERSION}")
if(HOTLENS_SANITIZE)
  set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(hl_base PUBLIC ${sanitize})
  target_link_options(hl_base PUBLIC ${sanitize})
  # stb_ds's hash functions shift into the sign bit.
  set_source_files_properties(base/containers.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift)
endif()

hotlens_folder(disasm hl_base ${ZYDIS_LIBRARY})

file(GLOB elf_sources CONFIGURE_DEPENDS resolve/elf/*.c)
if(elf_sources)
add_library(hl_elf STATIC ${elf_sources})
target_include_directories(hl_elf SYSTEM PRIVATE ${IBERTY_INCLUDE_DIR})
target_link_libraries(hl_elf PUBLIC hl_disasm
                      PRIVATE PkgConfig::libdw PkgConfig::libelf PkgConfig::zlib ${IBERTY_LIBRARY})
endif()
