# -O3 costs build time and gains nothing outside the kernels, which ask for it themselves.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

if(TSENSOR_SANITIZE)
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=${TSENSOR_SANITIZE} -fno-sanitize-recover=all")
  # Enough for readable reports, at a fraction of the build time.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -fno-omit-frame-pointer")
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  set(CMAKE_C_COMPILER_LAUNCHER "${CCACHE_PROGRAM}")
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE_PROGRAM}")
endif()

add_library(tsensor_options INTERFACE)
target_include_directories(tsensor_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(tsensor_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                       $<$<BOOL:${TSENSOR_WERROR}>:-Werror>)

# Compiling files in batches reads each header and instantiates each template far less often, which
# halves a clean build. The price is that a name local to a file must be unique in its layer.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile source files in batches")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "Files in a batch, or 0 for a whole layer")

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
