#include "interpreter/libraries/model_index.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "interpreter/libraries/model_files.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kStdlibFolder = "stdlib/";

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

std::string module_of(std::string_view path) {
  const std::string_view stem = path.substr(0, path.rfind('.'));
  if (path.starts_with(kStdlibFolder)) return std::string(stem.substr(kStdlibFolder.size()));
  std::string module(stem.substr(0, stem.rfind('/')));
  std::replace(module.begin(), module.end(), '/', '.');
  return module;
}

/// Takes the next word off `text`, dots included, with whatever comes before it.
std::string_view take_word(std::string_view& text) {
  while (!text.empty() && !is_word_character(text.front()))
    text.remove_prefix(text.front() == '#' ? std::min(text.find('\n'), text.size()) : 1);
  std::size_t length = 0;
  while (length < text.size() && (is_word_character(text[length]) || text[length] == '.')) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

/// The names that the statement at the start of `text` binds.
std::vector<std::string_view> bound_names(std::string_view text) {
  std::string_view word = take_word(text);
  if (word == "def" || word == "class") return {take_word(text)};
  std::vector<std::string_view> names;
  if (word == "from" || word == "import") {
    while (word != "import" && !word.empty()) word = take_word(text);
    while (!(word = take_word(text)).empty()) {
      if (word == "as") {
        names.back() = take_word(text);
      } else {
        names.push_back(word.substr(0, word.find('.')));
      }
    }
    return names;
  }
  // `a = b = value` and `a, b = value`.
  while (text.starts_with(" = ") || text.starts_with(", ") || text.starts_with(": ")) {
    names.push_back(word);
    const bool is_chained = text.starts_with(" = ");
    if (text.starts_with(": ") || !is_word_character(text[is_chained ? 3 : 2])) break;
    word = take_word(text);
    if (is_chained && !text.starts_with(" = ")) break;
  }
  return names;
}

}  // namespace

const SourceFile& ModelDefinition::source() const {
  std::call_once(once_, [this] {
    source_ = std::make_unique<SourceFile>(std::string(path_), std::string(text_));
  });
  return *source_;
}

void ModelIndex::scan(std::string_view path, std::string_view text) {
  const auto next_statement = [text](std::size_t at) {
    while ((at = text.find('\n', at)) != std::string_view::npos && ++at < text.size())
      if (is_word_character(text[at]) || text[at] == '@') return at;
    return text.size();
  };
  const bool starts_at_once = !text.empty() && (is_word_character(text[0]) || text[0] == '@');
  for (std::size_t begin = starts_at_once ? 0 : next_statement(0); begin < text.size();) {
    std::size_t head = begin;
    while (head < text.size() && text[head] == '@') head = next_statement(head);
    const std::size_t end = next_statement(head);
    const ModelDefinition& definition =
        definitions_.emplace_back(path, text.substr(begin, end - begin));
    for (const std::string_view name : bound_names(text.substr(head, end - head)))
      by_name_[name] = &definition;
    begin = end;
  }
}

const ModelIndex* ModelIndex::of(std::string_view module) {
  static std::recursive_mutex mutex;
  // Never destroyed: freeing every parsed model would only slow the exit.
  static auto& indexes = *new std::map<std::string, std::unique_ptr<ModelIndex>, std::less<>>;
  static const std::vector<std::string> owners = [] {
    std::vector<std::string> names;
    for (const ModelFile& file : model_files()) names.push_back(module_of(file.path));
    return names;
  }();
  const std::scoped_lock lock(mutex);
  if (const auto found = indexes.find(module); found != indexes.end()) return found->second.get();

  std::unique_ptr<ModelIndex>& index = indexes[std::string(module)];
  for (std::size_t i = 0; i < owners.size(); ++i) {
    const std::string_view owner = owners[i];
    const bool is_own = owner == module;
    if (!is_own && !(owner.starts_with(module) && owner[module.size()] == '.')) continue;
    const ModelFile& file = model_files()[i];
    if (!index) index = std::make_unique<ModelIndex>();
    index->is_stdlib_ = file.path.starts_with(kStdlibFolder);
    if (is_own) index->scan(file.path, file.text);
  }
  if (const ModelDefinition* inherits = index ? index->find("__inherits__") : nullptr) {
    std::string_view text = inherits->text();
    take_word(text);
    index->inherited_ = of(take_word(text));
  }
  return index.get();
}

std::vector<std::string> ModelIndex::modules() {
  std::vector<std::string> names;
  for (const ModelFile& file : model_files()) names.push_back(module_of(file.path));
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

const ModelDefinition* ModelIndex::find(std::string_view name) const {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  return inherited_ != nullptr ? inherited_->find(name) : nullptr;
}

std::vector<std::string_view> ModelIndex::names() const {
  std::vector<std::string_view> names;
  for (const ModelIndex* index = this; index != nullptr; index = index->inherited_)
    for (const auto& entry : index->by_name_) names.push_back(entry.first);
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace tsensor
