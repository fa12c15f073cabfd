#include "interpreter/libraries/model_index.hpp"

#include <algorithm>
#include <map>

namespace tsensor {
namespace {

template <typename Row>
const Row* row_named(std::span<const Row> rows, std::string_view name) {
  const auto found =
      std::ranges::lower_bound(rows, name, {}, [](const Row& row) { return row.name.view(); });
  return found != rows.end() && found->name.view() == name ? &*found : nullptr;
}

}  // namespace

const SourceFile& ModelDefinition::source() const {
  std::call_once(once_, [this] {
    source_ = std::make_unique<SourceFile>(std::string(row_.path.view()), std::string(text()),
                                           Packed{row_.packed_syntax.view()});
  });
  return *source_;
}

ModelIndex::ModelIndex(const model_tables::Module& row)
    : row_(row),
      definitions_(row.definitions.begin(), row.definitions.end()),
      inherited_(of(row.inherited.view())) {}

const ModelIndex* ModelIndex::of(std::string_view module) {
  const model_tables::Module* row = row_named(model_tables::modules(), module);
  if (row == nullptr) return nullptr;
  static std::recursive_mutex mutex;
  // Never destroyed: freeing every lowered model would only slow the exit.
  static auto& indexes = *new std::map<const model_tables::Module*, std::unique_ptr<ModelIndex>>;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<ModelIndex>& index = indexes[row];
  if (!index) index = std::make_unique<ModelIndex>(*row);
  return index.get();
}

std::vector<std::string> ModelIndex::modules() {
  std::vector<std::string> names;
  for (const model_tables::Module& row : model_tables::modules())
    if (row.has_file) names.emplace_back(row.name.view());
  return names;
}

const ModelDefinition* ModelIndex::find(std::string_view name) const {
  if (const model_tables::Binding* binding = row_named(row_.bindings, name))
    return &definitions_[binding->definition];
  return inherited_ != nullptr ? inherited_->find(name) : nullptr;
}

bool ModelIndex::hides(std::string_view name) const {
  if (const model_tables::Binding* binding = row_named(row_.bindings, name))
    return !binding->is_exported;
  return inherited_ != nullptr && inherited_->hides(name);
}

std::vector<std::string_view> ModelIndex::names() const {
  std::vector<std::string_view> names;
  for (const ModelIndex* index = this; index != nullptr; index = index->inherited_)
    for (const model_tables::Binding& binding : index->row_.bindings)
      if (!hides(binding.name.view())) names.push_back(binding.name.view());
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace tsensor
