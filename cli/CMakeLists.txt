tsensor_layer(tsensor_cli EXCLUDE "/(main|fmt_library|block_cache)\\.cpp$")
target_link_libraries(tsensor_cli PUBLIC tsensor_analyzer nlohmann_json::nlohmann_json
                      PRIVATE Iconv::Iconv PkgConfig::LibEdit Threads::Threads)
set_source_files_properties(commands/command.cpp PROPERTIES
                            COMPILE_DEFINITIONS "TSENSOR_VERSION=\"${PROJECT_VERSION}\"")
# toml++ is used as headers alone, so that the program has one library fewer to load.
target_include_directories(tsensor_cli SYSTEM PRIVATE "${TOML_INCLUDE_DIR}")
set_source_files_properties(project/configuration.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(tsensor main.cpp)
set_target_properties(tsensor PROPERTIES UNITY_BUILD OFF)
# This layer takes little of a run's time, and its JSON and option parsing are slow to optimise.
target_compile_options(tsensor_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(tsensor PRIVATE $<$<CONFIG:Release>:-O1>)

# The cache tells builds apart by this hash.
target_link_options(tsensor PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--build-id>)

option(TSENSOR_SELF_CONTAINED "Link all but the C library into the program" ON)
# The sanitizers intercept calls into the shared libstdc++.
if(TSENSOR_SELF_CONTAINED AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  include("${PROJECT_SOURCE_DIR}/cmake/SelfContained.cmake")
  tsensor_link_statically(tsensor)
endif()
# The sanitizers need to see each block freed.
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  target_sources(tsensor PRIVATE block_cache.cpp)
endif()
target_link_libraries(tsensor PRIVATE tsensor_cli CLI11::CLI11)
