# The parser is a target of its own, because the build runs it on the library models.
add_subdirectory(syntax)

tsensor_layer(tsensor_interpreter EXCLUDE "/interpreter/(syntax|libraries/embedder)/[^/]*$")
target_link_libraries(tsensor_interpreter PUBLIC tsensor_runtime tsensor_syntax
                      PRIVATE PkgConfig::Minizip PkgConfig::Pcre2 PkgConfig::Utf8Proc PkgConfig::Yaml)
target_include_directories(tsensor_interpreter SYSTEM PRIVATE "${TOML_INCLUDE_DIR}" "${XXHASH_INCLUDE_DIR}")
set_source_files_properties(formats/toml_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(tsensor_embed_models libraries/embedder/main.cpp libraries/embedder/statements.cpp)
target_link_libraries(tsensor_embed_models PRIVATE tsensor_syntax)

# The library models are built into the program, so that it needs no files at run time.
set(folder "${CMAKE_CURRENT_SOURCE_DIR}/libraries")
file(GLOB_RECURSE models CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.tx")
list(TRANSFORM models PREPEND "${folder}/" OUTPUT_VARIABLE model_paths)
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_models.cpp")
add_custom_command(OUTPUT "${embedded}" DEPENDS ${model_paths} tsensor_embed_models
                   COMMAND tsensor_embed_models "${embedded}" ${models}
                   WORKING_DIRECTORY "${folder}" VERBATIM)
target_sources(tsensor_interpreter PRIVATE "${embedded}")
# Editing a model then recompiles nothing else.
set_source_files_properties("${embedded}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
