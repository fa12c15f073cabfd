# Writes the .tx files below FOLDER into OUTPUT, as the table that libraries/model_files.hpp declares.
file(GLOB_RECURSE paths RELATIVE "${FOLDER}" "${FOLDER}/*.tx")
set(rows "")
foreach(path IN LISTS paths)
  file(READ "${FOLDER}/${path}" text)
  string(APPEND rows "    {\"${path}\"sv, R\"model(${text})model\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"interpreter/libraries/model_files.hpp\"

using namespace std::string_view_literals;

std::span<const tsensor::ModelFile> tsensor::model_files() {
  static constexpr ModelFile kFiles[] = {
${rows}  };
  return kFiles;
}
")
