#include "interpreter/tensors/annotations.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace tsensor {
namespace {

constexpr int kMaxAnnotationNesting = 16;

constexpr unsigned bit(DTypeKind kind) { return 1U << static_cast<unsigned>(kind); }
constexpr unsigned kIntegers = bit(DTypeKind::Signed) | bit(DTypeKind::Unsigned);
constexpr unsigned kInexact = bit(DTypeKind::Float) | bit(DTypeKind::Complex);
constexpr std::pair<std::string_view, unsigned> kDtypeFamilies[] = {
    {"Shaped", ~0U},
    {"Num", kIntegers | kInexact},
    {"Real", kIntegers | bit(DTypeKind::Float)},
    {"Inexact", kInexact},
    {"Float", bit(DTypeKind::Float)},
    {"Complex", bit(DTypeKind::Complex)},
    {"Integer", kIntegers},
    {"Int", bit(DTypeKind::Signed)},
    {"UInt", bit(DTypeKind::Unsigned)},
};

bool is_size_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c < 0;
}

bool read_family(std::string_view name, Contract& contract) {
  contract.family = name;
  for (const auto& [family, kinds] : kDtypeFamilies)
    if (family == name) return contract.kinds = kinds, true;
  if (name.size() < 4 || std::isupper(static_cast<unsigned char>(name[0])) == 0) return false;
  std::string lower(name);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  contract.dtype = parse_dtype(lower).value_or(DType::Unknown);
  contract.kinds = bit(kind_of(contract.dtype));
  return contract.dtype != DType::Unknown;
}

/// The top-level statement of `file` that binds `name` last.
const Node* definition_of(const SourceFile& file, Name name) {
  const Node* found = nullptr;
  for (const Node* statement : file.top().body->children) {
    const bool binds_first =
        statement->kind == NodeKind::AnnAssign || statement->kind == NodeKind::ImportFrom;
    if (!binds_first && statement->kind != NodeKind::Assign) continue;
    const Node& target = (*statement)[binds_first ? 0 : 1];
    if (target.kind == NodeKind::Variable && target.name == name) found = statement;
  }
  return found;
}

std::optional<Contract> read_annotation(const SourceFile& file, const Node& node, int depth) {
  if (depth > kMaxAnnotationNesting) return std::nullopt;
  if (node.kind == NodeKind::Variable) {
    const Node* alias = std::isupper(static_cast<unsigned char>(node.name.text()[0])) != 0
                            ? definition_of(file, node.name)
                            : nullptr;
    if (alias == nullptr || alias->kind == NodeKind::ImportFrom) return std::nullopt;
    const Node* value = alias->children[alias->kind == NodeKind::Assign ? 0 : 2];
    return value != nullptr ? read_annotation(file, *value, depth + 1) : std::nullopt;
  }
  const bool is_or_none = node.kind == NodeKind::Binary && node[1].kind == NodeKind::None;
  if (is_or_none || (node.kind == NodeKind::Subscript && node[0].name == "Optional")) {
    std::optional<Contract> inner = read_annotation(file, node[is_or_none ? 0 : 1], depth + 1);
    if (inner) inner->may_be_none = true;
    return inner;
  }
  if (node.kind != NodeKind::Subscript || node[1].kind != NodeKind::Tuple) return std::nullopt;
  const auto items = node[1].children;
  Contract contract;
  if (node[0].name == "tuple" || node[0].name == "Tuple") {
    if (!items.empty() && items.back()->kind == NodeKind::Ellipsis) return std::nullopt;
    for (const Node* item : items)
      contract.parts.push_back(read_annotation(file, *item, depth + 1));
    const bool has_any = std::any_of(contract.parts.begin(), contract.parts.end(),
                                     [](const auto& part) { return part.has_value(); });
    return has_any ? std::optional(std::move(contract)) : std::nullopt;
  }
  if (items.size() != 2 || items[1]->kind != NodeKind::Text ||
      !read_family(node[0].name.text(), contract))
    return std::nullopt;
  // `Float[Image, "batch"]` puts axes before those of another contract.
  if (read_annotation(file, *items[0], depth + 1)) return std::nullopt;
  std::optional<std::vector<AxisSpec>> axes = read_axes(items[1]->text);
  if (!axes) return std::nullopt;
  contract.shape = items[1]->text;
  contract.axes = std::move(*axes);
  contract.library = read_tensor_type({&file, items[0]});
  return contract;
}

/// A recursive descent over sums, products and parentheses.
class SizeReader {
 public:
  using Lookup = std::function<std::optional<Size>(std::string_view)>;
  SizeReader(std::string_view text, const Lookup& size_of) : text_(text), size_of_(size_of) {}

  std::optional<Size> read() {
    const Size size = sum(0);
    return is_valid_ && text_.empty() ? std::optional(size) : std::nullopt;
  }

 private:
  bool take(std::string_view token) {
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }
  Size sum(int depth) {
    Size size = product(depth);
    for (bool adds = false; (adds = take("+")) || take("-");)
      size = size + product(depth) * (adds ? 1 : -1);
    return size;
  }
  Size product(int depth) {
    Size size = factor(depth);
    for (bool divides = false; (divides = take("//")) || take("*");)
      size = divides ? floor_div(size, factor(depth)) : size * factor(depth);
    return size;
  }
  Size factor(int depth) {
    if (depth < kMaxAnnotationNesting && take("(")) {
      const Size inner = sum(depth + 1);
      is_valid_ = take(")") && is_valid_;
      return inner;
    }
    const std::string_view word = text_.substr(
        0, std::find_if_not(text_.begin(), text_.end(), is_size_name_character) - text_.begin());
    text_.remove_prefix(word.size());
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error == std::errc() && end == word.data() + word.size()) return number;
    const std::optional<Size> named = word.empty() ? std::nullopt : size_of_(word);
    is_valid_ = is_valid_ && named;
    return named.value_or(1);
  }

  std::string_view text_;
  const Lookup& size_of_;
  bool is_valid_ = true;
};

}  // namespace

bool AxisSpec::is_name() const {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::all_of(text.begin(), text.end(), is_size_name_character);
}

std::optional<Contract> read_contract(Place annotation) {
  return read_annotation(*annotation.file, *annotation.node, 0);
}

std::optional<std::vector<AxisSpec>> read_axes(std::string_view shape) {
  std::vector<AxisSpec> axes;
  while (!shape.empty()) {
    std::string_view word = shape.substr(0, shape.find(' '));
    shape.remove_prefix(std::min(word.size() + 1, shape.size()));
    if (word.empty()) continue;
    AxisSpec& axis = axes.emplace_back(AxisSpec{.is_run = word == "..."});
    bool is_anonymous = axis.is_run;
    for (; !word.empty() && std::string_view("*#_?").find(word[0]) != std::string_view::npos;
         word.remove_prefix(1)) {
      axis.is_run = axis.is_run || word[0] == '*';
      axis.may_be_one = axis.may_be_one || word[0] == '#';
      is_anonymous = is_anonymous || word[0] == '_' || word[0] == '?';
    }
    // In `rows=4` the name only documents.
    if (!is_anonymous) axis.text = word.substr(word.find('=') + 1);
    if (word.find(',') != std::string_view::npos) return std::nullopt;
  }
  const auto runs =
      std::count_if(axes.begin(), axes.end(), [](const AxisSpec& axis) { return axis.is_run; });
  return runs <= 1 && axes.size() <= kMaxRank ? std::optional(std::move(axes)) : std::nullopt;
}

std::optional<Library> read_tensor_type(Place annotation) {
  const Node& node = *annotation.node;
  if (node.kind != NodeKind::Variable && node.kind != NodeKind::Attribute) return std::nullopt;
  if (node.name != "Tensor" && node.name != "ndarray" && node.name != "Array") return std::nullopt;
  const Node* import =
      node.kind == NodeKind::Variable ? definition_of(*annotation.file, node.name) : nullptr;
  const std::string_view owner = node.kind == NodeKind::Attribute ? node[0].name.text()
                                 : import != nullptr              ? import->text
                                                                  : "";
  if (node.name == "Tensor")
    return owner == "tf" || owner == "tensorflow" ? Library::TensorFlow : Library::Torch;
  if (owner.starts_with("jax") || owner == "jnp" ||
      (node.name == "Array" && owner.empty() && import == nullptr))
    return Library::Jax;
  return node.name == "ndarray" ? std::optional(Library::NumPy) : std::nullopt;
}

std::optional<Size> evaluate_size(std::string_view text, const SizeReader::Lookup& size_of) {
  return SizeReader(text, size_of).read();
}

}  // namespace tsensor
