// Parses every Python file below some folders and does nothing else: the floor for a checker.
#include <tree_sitter/api.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

extern "C" const TSLanguage* tree_sitter_python();

int main(int count, char** folders) {
  TSParser* parser = ts_parser_new();
  ts_parser_set_language(parser, tree_sitter_python());
  for (int i = 1; i < count; ++i) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folders[i])) {
      if (entry.path().extension() != ".py") continue;
      std::ostringstream stream;
      stream << std::ifstream(entry.path()).rdbuf();
      const std::string text = stream.str();
      ts_tree_delete(ts_parser_parse_string(parser, nullptr, text.data(), text.size()));
    }
  }
  ts_parser_delete(parser);
}
