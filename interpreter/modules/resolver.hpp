#pragma once

#include <optional>
#include <string>
#include <vector>

#include "interpreter/files/program_files.hpp"

namespace tsensor {

/// What an import of one name would get.
struct ModuleLocation {
  enum class Kind : std::uint8_t {
    Missing,
    /// Two folders offer it, and either may be the one on the path.
    Doubtful,
    /// A library's model, or a module of Python's that has none.
    Provided,
    Project,
    /// Source in the Python environment. It never beats a model, and is never run eagerly.
    Installed,
  };
  Kind kind = Kind::Missing;
  /// Empty for a namespace package.
  std::string file;
  /// A package's `__path__`.
  std::vector<std::string> folders;

  bool is_found() const { return kind != Kind::Missing; }
};

/// Whether `statement` is `if __name__ == "__main__":`, or the like.
bool is_main_guard(const Node& statement);
bool has_main_guard(const SourceFile& file);

/// Finds modules as Python would. It runs nothing.
class Resolver {
 public:
  explicit Resolver(Interpreter& in);

  /// The dotted name under which the main file's packages import it; empty if it is in none, or is
  /// a script that only lies in one.
  const std::string& main_name() const { return main_name_; }
  /// What `sys.path` starts as.
  Values initial_path() const;

  ModuleLocation find_top(const std::string& name);
  /// `path` is a package's `__path__`, and `file` its `__init__.py`.
  ModuleLocation find_child(const Value& path, const std::string& file, const std::string& name);
  /// Looks only in the environment and the search paths, whether or not the name is modelled.
  ModuleLocation find_installed(const std::string& name);
  ModuleLocation package_at(const std::string& folder);

 private:
  /// A module or a regular package. A bare folder of that name is added to `portions` instead.
  ModuleLocation find_in(const std::string& folder, const std::string& name,
                         std::vector<std::string>* portions = nullptr);
  ModuleLocation find_at_start(const std::string& name, std::vector<std::string>& portions);
  /// For folders of which any may be the one on the path.
  ModuleLocation find_in_one_of(const std::vector<std::string>& folders, const std::string& name,
                                std::vector<std::string>& portions);
  ModuleLocation source_at(std::string file, std::vector<std::string> folders) const;
  Values current_path() const;
  bool is_provided(const std::string& name) const;
  /// Whether a folder of the project that an unknown entry may name has another such module.
  bool is_projects_own(const std::string& name, std::vector<std::string> portions);
  bool has_rival(const std::string& name, const std::string& file);
  void guess_roots();
  void place_main(bool imports_relatively, const std::vector<std::string_view>& imported);

  Interpreter& in_;
  ProgramFiles& files_;
  /// Whether the main file is started by its path, so that its own folder comes first.
  bool is_script_ = false;
  /// Whether it is certainly imported as part of a package, so that its own folder is no root.
  bool is_member_ = false;
  std::string main_name_;
  /// The folders that the project declares or implies, and then those that merely may be roots.
  std::vector<std::string> declared_roots_, guessed_roots_;
  std::optional<std::vector<std::string>> plain_folders_;
  /// The entries of `sys.path` for the script's folder and for what is installed.
  Value start_entry_, installed_entry_;
};

}  // namespace tsensor
