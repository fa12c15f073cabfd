#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "interpreter/values/functions.hpp"

namespace tsensor {

/// The modules of one evaluation, which every path shares.
struct LoadedModules {
  Ref<Module> main;
  /// The first file that was run.
  const SourceFile* main_source = nullptr;
  std::vector<std::string> import_roots;
  /// Models by their dotted names, and the user's modules by their paths.
  std::unordered_map<std::string, Ref<Module>> modules;
  /// Python's builtins, as far as they have been used.
  Namespace builtins;
  std::unordered_map<Name, Ref<Class>> builtin_classes;
  /// The models that are asked for most, by Library.
  std::array<Ref<Module>, 5> array_modules;
  std::array<Ref<Module>, 5> method_modules;
};

}  // namespace tsensor
