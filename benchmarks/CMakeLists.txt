# What compare.py needs beside tsensor. `./dev bench` builds them.
add_executable(tsensor_measure EXCLUDE_FROM_ALL measure.cpp)
target_link_libraries(tsensor_measure PRIVATE tsensor_options)

add_executable(tsensor_parse_only EXCLUDE_FROM_ALL parse_only.cpp)
target_link_libraries(tsensor_parse_only PRIVATE tsensor_options PkgConfig::TreeSitter python_grammar)
