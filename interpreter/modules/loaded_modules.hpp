#pragma once

#include <array>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "interpreter/values/functions.hpp"

namespace tsensor {

class Loader;
class ProgramFiles;

/// The modules of one evaluation, which every path shares.
struct LoadedModules {
  Ref<Module> main;
  /// The first file that was run.
  const SourceFile* main_source = nullptr;
  /// Both are made when that file starts.
  std::shared_ptr<ProgramFiles> files;
  std::shared_ptr<Loader> loader;
  /// The sources of modules that were put off, as far as their names have been asked for.
  std::unordered_map<const Module*, std::shared_ptr<const SourceFile>> unrun_sources;
  /// What `exec` and `eval` have parsed, by its text.
  std::unordered_map<std::string, const SourceFile*> executed;
  /// The names that `exec` has bound in each function. An empty one stands for any.
  std::unordered_map<const Code*, std::vector<Name>> bound_by_exec;
  /// Models by their dotted names.
  std::unordered_map<std::string, Ref<Module>> modules;
  /// Python's builtins, as far as they have been used.
  Namespace builtins;
  std::unordered_map<Name, Ref<Class>> builtin_classes;
  /// The models that are asked for most, by Library.
  std::array<Ref<Module>, 5> array_modules;
  std::array<Ref<Module>, 5> method_modules;
};

}  // namespace tsensor
