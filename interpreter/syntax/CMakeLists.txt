tsensor_layer(tsensor_syntax)
target_link_libraries(tsensor_syntax PRIVATE PkgConfig::TreeSitter PkgConfig::Utf8Proc python_grammar)
