tsensor_layer(tsensor_analyzer)
target_link_libraries(tsensor_analyzer PUBLIC tsensor_interpreter nlohmann_json::nlohmann_json)

# The manual of diagnostics is also their table, so it is built into the program.
set(manual "${PROJECT_SOURCE_DIR}/docs/rules.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
file(READ "${manual}" manual_text)
file(CONFIGURE OUTPUT rules.md.inc CONTENT "R\"manual(@manual_text@)manual\"\n" @ONLY)
set_source_files_properties(rules.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
