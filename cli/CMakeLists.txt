tsensor_layer(tsensor_cli EXCLUDE "/main\\.cpp$")
target_link_libraries(tsensor_cli PUBLIC tsensor_analyzer
                      PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)

add_executable(tsensor main.cpp)
target_link_libraries(tsensor PRIVATE tsensor_cli)
