#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "interpreter/files/file_system.hpp"
#include "interpreter/interpreter.hpp"

namespace tsensor {

/// The disk as the checked program may see it: from its own working folder, with what it wrote on
/// the current path, and without the text of files that are not its project's.
class ProgramFiles {
 public:
  ProgramFiles(Interpreter& in, const std::string& main_path);

  FileSystem& system() { return system_; }
  /// These are absolute.
  const std::string& main_path() const { return main_path_; }
  const std::string& main_folder() const { return main_folder_; }
  /// The outermost package around the main file; empty if its folder is none.
  const std::string& top_package() const { return top_package_; }
  /// Where nothing marks a project, the working folder if it holds the main file.
  const std::string& project() const { return project_; }

  /// Asked once for each file that is run, since imports ask the same many times.
  FileSystem::Kind kind_of(const std::string& path);
  void forget_kinds() { kinds_.clear(); }
  bool is_package(const std::string& folder);

  /// The absolute paths that `path` may mean: a checked script may be started from the working
  /// folder or from its own. None after a change to an unknown folder.
  std::vector<std::string> meanings_of(const std::string& path) const;
  /// The one meaning that exists on the disk.
  std::optional<std::string> locate(const std::string& path);
  void change_folder(const Value& path);

  /// `path` is text or Unknown, and `content` is what a model's reader is to get back.
  void note_write(const Value& path, const Value& content);
  /// Code that is not followed, and goes by the dotted name `callee`, may write the files that it
  /// is given the names of.
  void note_handed(std::string_view callee, const Values& arguments);
  /// Whether the launch names a configuration file called so. It is there to be read, so only a
  /// write by name is taken to change it.
  bool is_launch_input(const std::string& path) const {
    return inputs_.contains(last_name_of(path));
  }
  /// Unbound if the program has certainly not written to `path`.
  Value written_to(const std::string& path) const;
  /// Whether it has written to this absolute path by name. An unknown path is taken for data's.
  bool was_written(const std::string& path) const {
    return changes_->attributes.find(Name(path)) != nullptr;
  }
  /// Whether it has written to something inside this absolute folder.
  bool may_have_changed_entries(const std::string& folder) const;

  /// Remembers that the file at the absolute `path` was read as `text`.
  void note_source(std::string_view text, const std::string& path);
  /// The file that was last read as `text`, whatever became of its line ends; empty if none was.
  std::string source_of(std::string_view text) const;

  /// These take absolute paths, and follow links.
  bool may_read_text(const std::string& path);
  bool may_import(const std::string& path);

 private:
  bool is_visible_in(const std::vector<std::string>& folders, const std::string& path);

  FileSystem plain_;
  FileSystem& system_;
  std::string main_path_, main_folder_, top_package_, project_;
  std::vector<std::string> launch_folders_, text_folders_, source_folders_;
  std::unordered_map<std::string, FileSystem::Kind> kinds_;
  std::unordered_map<std::string, std::string> real_folders_;
  /// What was written, by absolute path, and the folder changed to. On the heap, so that each path
  /// has its own.
  Ref<Module> changes_;
  /// The text that such code was given, on any path: last names, and their folders' with a slash.
  std::unordered_set<std::string> handed_;
  std::unordered_set<std::string> inputs_;
  /// Paths, by a hash of their text.
  std::unordered_map<std::size_t, std::string> sources_;
};

inline ProgramFiles& program_files(Interpreter& in) {
  in.recordings.spoil();
  return *in.loaded.files;
}

}  // namespace tsensor
