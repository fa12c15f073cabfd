tsensor_layer(tsensor_cli EXCLUDE "/main\\.cpp$")
target_link_libraries(tsensor_cli PUBLIC tsensor_analyzer nlohmann_json::nlohmann_json
                      PRIVATE PkgConfig::LibEdit Threads::Threads)
set_source_files_properties(commands/command.cpp PROPERTIES
                            COMPILE_DEFINITIONS "TSENSOR_VERSION=\"${PROJECT_VERSION}\"")
# toml++ is used as headers alone, so that the program has one library fewer to load.
target_include_directories(tsensor_cli SYSTEM PRIVATE "${TOML_INCLUDE_DIR}")
set_source_files_properties(project/configuration.cpp PROPERTIES
                            COMPILE_DEFINITIONS TOML_ENABLE_FORMATTERS=0)

add_executable(tsensor main.cpp)
target_link_libraries(tsensor PRIVATE tsensor_cli CLI11::CLI11)
