cmake_minimum_required(VERSION 3.22)
project(tsensor VERSION 0.1.0 DESCRIPTION "A shape checker for tensor code" LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(TSENSOR_WERROR "Treat compiler warnings as errors" OFF)
option(TSENSOR_BUILD_TESTS "Build the tests" ON)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(runtime)
add_subdirectory(interpreter)
add_subdirectory(analyzer)
add_subdirectory(cli)
include(cmake/Packaging.cmake)
add_subdirectory(benchmarks)

if(TSENSOR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
