#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/collector.hpp"

namespace tsensor {

struct ModelledName {
  std::string name;
  /// `(x, axis=0)`; empty for a constant or a property.
  std::string parameters;
  std::string doc;
  bool is_shape_only = false;
};

/// Reads what the library models define by evaluating it, so that aliases, inherited constructors
/// and derived forms are described as a call would find them.
class ModelBrowser {
 public:
  ModelBrowser();

  /// Empty for a name that is not one of the library's.
  std::optional<ModelledName> find(std::string_view module, std::string_view name);
  /// A module's own names, without helpers and the modules that it merely imports.
  std::vector<ModelledName> names_in(std::string_view module);
  /// A class's methods and properties; with `inherited`, those of its ancestors too.
  std::vector<ModelledName> methods_of(std::string_view module, std::string_view name,
                                       bool inherited);

 private:
  Collector collector_{{}, false};
  Evaluator evaluator_;
};

}  // namespace tsensor
