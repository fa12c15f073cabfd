tsensor_layer(tsensor_interpreter)
target_link_libraries(tsensor_interpreter PUBLIC tsensor_runtime
                      PRIVATE PkgConfig::TreeSitter python_grammar)

# The library models are built into the program, so that it needs no files at run time.
file(GLOB_RECURSE models CONFIGURE_DEPENDS libraries/*.tx)
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_models.cpp")
set(embedder "${PROJECT_SOURCE_DIR}/cmake/EmbedModels.cmake")
add_custom_command(OUTPUT "${embedded}" DEPENDS ${models} "${embedder}"
                   COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/libraries"
                           "-DOUTPUT=${embedded}" -P "${embedder}")
target_sources(tsensor_interpreter PRIVATE "${embedded}")
# Editing a model then recompiles nothing else.
set_source_files_properties("${embedded}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
