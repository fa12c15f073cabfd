tsensor_layer(tsensor_runtime)
target_link_libraries(tsensor_runtime PRIVATE Eigen3::Eigen)
