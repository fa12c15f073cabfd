#include "interpreter/syntax/packed_syntax.hpp"

#include <bit>
#include <unordered_map>
#include <utility>

#include "interpreter/syntax/packing.hpp"

namespace tsensor::syntax {
namespace {

/// The fields of a Node that differ from their defaults.
enum NodeField : std::uint16_t {
  kHasChildren = 1U << 0U,
  kHasName = 1U << 1U,
  kHasBinding = 1U << 2U,
  kHasMark = 1U << 3U,
  kHasOperator = 1U << 4U,
  kHasInteger = 1U << 5U,
  kHasText = 1U << 6U,
  kHasReal = 1U << 7U,
  kHasCode = 1U << 8U,
};

/// Structures are taken apart whole, so that a new field fails to compile until it is packed.
class TreeWriter : public Packer {
 public:
  explicit TreeWriter(const SourceFile& file) : file_(file) {}

  void span(Span value) {
    signed_number(std::int64_t{value.begin} - std::exchange(last_begin_, value.begin));
    number(value.end - value.begin);
  }

  void problems(const std::vector<SyntaxProblem>& list) {
    number(list.size());
    for (const auto& [place, message] : list) {
      span(place);
      text(message);
    }
  }

  void code(const Code& value) {
    const auto& [kind, own_name, file, header, parameters, result_annotation, slots, body,
                 docstring, is_generator, is_opaque, summarising, summary] = value;
    number(static_cast<unsigned>(kind));
    name(own_name);
    span(header);
    number(parameters.size());
    for (const auto& [spelling, passing, place, default_value, annotation] : parameters) {
      name(spelling);
      number(static_cast<unsigned>(passing));
      span(place);
      node(default_value);
      node(annotation);
    }
    node(result_annotation);
    number(is_generator ? 1 : 0);
    number(is_opaque ? 1 : 0);
    const DeferredBody* later = body.deferred();
    number(later != nullptr ? 1 : 0);
    later != nullptr ? deferred(*later) : contents(value);
    text_within(docstring, later != nullptr ? later->span : body->span);
  }

 private:
  void contents(const Code& value) {
    number(value.slots.size());
    for (const Name slot : value.slots) name(slot);
    node(value.body);
  }

  void deferred(const DeferredBody& body) {
    span(body.span);
    name(body.class_name);
    number(body.depth);
    if (!body.is_lowered || !body.packed.empty()) return text(body.packed);
    TreeWriter apart(file_);
    apart.contents(*body.code);
    apart.problems(body.problems);
    text(apart.bytes);
  }

  /// Spelled out the first time, and then numbered.
  void name(Name value) {
    const auto [entry, is_new] = names_.try_emplace(value, names_.size());
    number(entry->second);
    if (is_new) text(value.text());
  }

  /// Most texts stand in the source as they are, just after their quotes.
  void text_within(std::string_view value, Span place) {
    constexpr std::size_t kLongestOpening = 8;
    const std::size_t offset =
        file_.text_of(place).substr(0, value.size() + kLongestOpening).find(value);
    const bool is_quoted = !value.empty() && offset != std::string_view::npos;
    number(is_quoted ? offset + 1 : 0);
    is_quoted ? number(value.size()) : text(value);
  }

  void node(const Node* value, bool shares_left = false) {
    if (value == nullptr) return number(0);
    const auto& [kind, op, place, mark, binding, own_name, integer, real, own_text, own_code,
                 children] = *value;
    const auto real_bits = std::bit_cast<std::uint64_t>(real);
    const auto flag = [](NodeField field, bool is_set) { return is_set ? unsigned{field} : 0U; };
    const unsigned fields =
        flag(kHasChildren, !children.empty()) | flag(kHasName, !own_name.empty()) |
        flag(kHasBinding, binding.slot != Binding::kGlobal) | flag(kHasMark, mark.end != 0) |
        flag(kHasOperator, op != Operator::None) | flag(kHasInteger, integer != 0) |
        flag(kHasText, own_text.data() != nullptr) | flag(kHasReal, real_bits != 0) |
        flag(kHasCode, own_code != nullptr);
    number(static_cast<unsigned>(kind) + 1);
    number(fields);
    span(place);
    if ((fields & kHasName) != 0) name(own_name);
    if ((fields & kHasBinding) != 0) {
      number(binding.slot);
      number(binding.depth);
    }
    if ((fields & kHasMark) != 0) span(mark);
    if ((fields & kHasOperator) != 0) number(static_cast<unsigned>(op));
    if ((fields & kHasInteger) != 0) signed_number(integer);
    if ((fields & kHasText) != 0) text_within(own_text, place);
    if ((fields & kHasReal) != 0) number(real_bits);
    if ((fields & kHasCode) != 0) code(*own_code);
    if (children.empty()) return;
    number(children.size());
    for (std::size_t i = shares_left ? 1 : 0; i < children.size(); ++i)
      node(children[i], kind == NodeKind::CompareChain && i > 0);
  }

  const SourceFile& file_;
  std::unordered_map<Name, std::size_t> names_;
  std::uint32_t last_begin_ = 0;
};

class TreeReader : public Unpacker {
 public:
  TreeReader(std::string_view bytes, const SourceFile& file, SourceFile::Arena& arena)
      : Unpacker{bytes}, file_(file), arena_(arena) {}

  Span span() {
    last_begin_ += static_cast<std::uint32_t>(signed_number());
    return {last_begin_, last_begin_ + static_cast<std::uint32_t>(number())};
  }

  std::vector<SyntaxProblem> problems() {
    std::vector<SyntaxProblem> list(count());
    for (SyntaxProblem& problem : list) problem = {span(), std::string(text())};
    return list;
  }

  const Code& code() {
    Code& value = arena_.codes.emplace_front();
    value.file = &file_;
    value.kind = static_cast<Code::Kind>(number());
    value.name = name();
    value.header = span();
    value.parameters.resize(count());
    for (Parameter& parameter : value.parameters)
      parameter = {name(), static_cast<Parameter::Kind>(number()), span(), node(), node()};
    value.result_annotation = node();
    value.is_generator = number() != 0;
    value.is_opaque = number() != 0;
    if (number() != 0) {
      DeferredBody& body = arena_.deferred.emplace_back(DeferredBody{
          &arena_, &value, span(), name(), static_cast<int>(number()), arena_.keep(text())});
      value.body.defer(body);
      value.docstring = text_within(body.span);
    } else {
      value.body = contents(value);
      value.docstring = text_within(value.body->span);
    }
    return value;
  }

  const Node* contents(Code& value) {
    value.slots.resize(count());
    for (Name& slot : value.slots) slot = name();
    return node();
  }

 private:
  Name name() {
    const std::uint64_t index = number();
    return index == names_.size() ? names_.emplace_back(text()) : names_.at(index);
  }

  std::string_view text_within(Span place) {
    const std::uint64_t offset = number();
    return offset == 0 ? arena_.keep(text()) : file_.text_of(place).substr(offset - 1, number());
  }

  const Node* node(const Node* shared_left = nullptr) {
    const std::uint64_t kind = number();
    if (kind == 0) return nullptr;
    Node& value = *arena_.make_node();
    value.kind = static_cast<NodeKind>(kind - 1);
    const std::uint64_t fields = number();
    value.span = span();
    if ((fields & kHasName) != 0) value.name = name();
    if ((fields & kHasBinding) != 0)
      value.binding = {static_cast<std::int32_t>(number()), static_cast<std::int32_t>(number())};
    if ((fields & kHasMark) != 0) value.mark = span();
    if ((fields & kHasOperator) != 0) value.op = static_cast<Operator>(number());
    if ((fields & kHasInteger) != 0) value.integer = signed_number();
    if ((fields & kHasText) != 0) value.text = text_within(value.span);
    if ((fields & kHasReal) != 0) value.real = std::bit_cast<double>(number());
    if ((fields & kHasCode) != 0) value.code = &code();
    if ((fields & kHasChildren) == 0) return &value;
    const std::span<const Node*> children = arena_.make_children(count());
    for (std::size_t i = 0; i < children.size(); ++i) {
      const bool is_chained = value.kind == NodeKind::CompareChain && i > 0;
      children[i] = i == 0 && shared_left != nullptr
                        ? shared_left
                        : node(is_chained ? children[i - 1]->children.back() : nullptr);
    }
    value.children = children;
    return &value;
  }

  const SourceFile& file_;
  SourceFile::Arena& arena_;
  std::vector<Name> names_;
  std::uint32_t last_begin_ = 0;
};

}  // namespace

std::string pack(const SourceFile& file, const SourceFile::Arena& arena) {
  TreeWriter writer(file);
  writer.number(file.comments().size());
  for (const Span comment : file.comments()) writer.span(comment);
  writer.problems(arena.problems);
  writer.code(file.top());
  return std::move(writer.bytes);
}

const Code& unpack(Packed packed, const SourceFile& file, SourceFile::Arena& arena,
                   std::vector<Span>& comments) {
  TreeReader reader(packed.bytes, file, arena);
  comments.resize(reader.count());
  for (Span& comment : comments) comment = reader.span();
  arena.problems = reader.problems();
  return reader.code();
}

const Node* unpack_body(DeferredBody& body) {
  TreeReader reader(body.packed, *body.code->file, *body.arena);
  const Node* block = reader.contents(*body.code);
  body.problems = reader.problems();
  return block;
}

}  // namespace tsensor::syntax
