cmake_minimum_required(VERSION 3.20)
project(hotlens VERSION 0.1.0 LANGUAGES C)

option(HOTLENS_WERROR "Treat compiler warnings as errors" OFF)
option(HOTLENS_SANITIZE "Build the program and its tests with ASan and UBSan" OFF)
option(HOTLENS_JAVA "Build the JVM agent and the JMH plugin if there is a JDK" ON)
option(HOTLENS_TESTS "Build the tests and the speed comparisons" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wstrict-prototypes
                    -Wmissing-prototypes $<$<BOOL:${HOTLENS_WERROR}>:-Werror>)

# The build tree has the layout of an installation: the program finds its parts in ../lib/hotlens.
set(HOTLENS_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(HOTLENS_PARTS_DIR ${PROJECT_BINARY_DIR}/lib/hotlens)

include(cmake/Dependencies.cmake)
add_subdirectory(src)
add_subdirectory(probes)
if(HOTLENS_MAVEN)
  add_subdirectory(jmh)
endif()
if(HOTLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
