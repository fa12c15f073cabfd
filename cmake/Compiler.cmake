# -O3 costs build time and gains nothing outside the kernels, which ask for it themselves.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  set(CMAKE_C_COMPILER_LAUNCHER "${CCACHE_PROGRAM}")
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE_PROGRAM}")
endif()

add_library(tsensor_options INTERFACE)
target_include_directories(tsensor_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(tsensor_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                       $<$<BOOL:${TSENSOR_WERROR}>:-Werror>)

# Declares a layer made of every source file below the current folder, less those matching EXCLUDE.
# Layers are object libraries, because op families register themselves and nothing else names them.
function(tsensor_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCLUDE}")
  endif()
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC tsensor_options fmt::fmt)
  target_sources(${name} INTERFACE $<TARGET_OBJECTS:${name}>)
endfunction()
