#include <algorithm>
#include <unordered_set>

#include "interpreter/syntax/lowering.hpp"

namespace tsensor::syntax {
namespace {

/// The members of IPython's shell that reach any variable.
constexpr std::string_view kShellNamespaces[] = {"user_ns", "user_global_ns", "user_module"};
constexpr std::string_view kSweepingShellMethods[] = {"del_var",
                                                      "enable_pylab",
                                                      "ev",
                                                      "ex",
                                                      "push",
                                                      "reset",
                                                      "reset_selective",
                                                      "run_cell",
                                                      "run_code",
                                                      "safe_execfile",
                                                      "safe_execfile_ipy"};

/// For `shell.method(...)`. Exported notebooks spell each magic so.
std::optional<MagicEffect> effect_of_shell_call(const Node& call) {
  const Name method = call[0].name;
  const MagicEffect anything{.reach = kRebindsAnything};
  if (std::ranges::count(kSweepingShellMethods, method.text()) != 0) return anything;
  if (method != "run_line_magic" && method != "run_cell_magic" && method != "magic") {
    return std::nullopt;
  }
  std::vector<std::string_view> texts;
  for (const Node* argument : call.children.subspan(1)) {
    if (argument->kind != NodeKind::Text) break;
    texts.push_back(argument->text);
  }
  if (texts.empty()) return anything;
  const bool is_literal = texts.size() + 1 == call.children.size();
  texts.resize(3);
  const Magic magic = method == "magic"
                          ? read_magic(texts[0].substr(texts[0].starts_with('%') ? 1 : 0))
                          : Magic{texts[0], texts[1], texts[2]};
  return is_literal || is_always_inert(magic.name) ? effect_of(magic) : anything;
}

}  // namespace

const Node* Lowering::magic(const MagicEffect& effect, Span span, const Node* operand) {
  // A magic works on the notebook's globals, wherever it stands.
  const auto globals = [&](const std::vector<std::string_view>& words) {
    Nodes nodes;
    std::unordered_set<std::string_view> seen;
    for (const std::string_view word : words) {
      if (!seen.insert(word).second) continue;
      Node* node = make(NodeKind::Variable, span);
      node->name = name_spelled(word);
      nodes.push_back(node);
    }
    return make_from(NodeKind::Tuple, span, nodes);
  };
  Node* node =
      make(NodeKind::Magic, span, {globals(effect.bound), globals(effect.mentioned), operand});
  node->integer = effect.reach;
  return node;
}

const Node* Lowering::command(const Syntax& syntax) {
  const Command& found = *std::ranges::lower_bound(
      parse_.commands, syntax.span.begin, {}, [](const Command& each) { return each.span.begin; });
  return magic(found.effect, found.span);
}

/// A function of them is called once, and then any number of times.
const Node* Lowering::timed_statements(const Syntax& syntax) {
  static const Name kName("<timeit>");
  const Span span = syntax.span;
  Code& code = enter(Code::Kind::Function, kName, span);
  code.body = block(syntax);
  Node* function = make(NodeKind::Lambda, span);
  function->code = &code;
  const Node* run = make(NodeKind::Expression, span, {make(NodeKind::Call, span, {function})});
  const Node* again =
      make(NodeKind::While, span,
           {make(NodeKind::Opaque, span), make(NodeKind::Block, span, {run}), nullptr});
  return make(NodeKind::Block, span, {run, again});
}

const Node* Lowering::raising_cell(const Syntax& syntax) {
  const Span span = syntax.span;
  const Node* handler =
      make(NodeKind::Handler, span, {nullptr, nullptr, make(NodeKind::Block, span)});
  return make(NodeKind::Try, span, {block(syntax), nullptr, nullptr, handler});
}

bool Lowering::is_shell(const Node& node) const {
  if (node.kind == NodeKind::Call) return node[0].name == "get_ipython";
  return node.kind == NodeKind::Variable && std::ranges::count(shell_names_, node.name) != 0;
}

const Node* Lowering::with_shell_effect(const Node* node) {
  if (!has_shell_) return node;
  const Node& member = node->kind == NodeKind::Call ? (*node)[0] : *node;
  if (member.kind != NodeKind::Attribute || !is_shell(member[0])) return node;
  std::optional<MagicEffect> effect;
  if (node->kind == NodeKind::Call) {
    effect = effect_of_shell_call(*node);
  } else if (std::ranges::count(kShellNamespaces, member.name.text()) != 0) {
    effect = {.reach = kRebindsAnything};
  }
  return effect ? magic(*effect, node->span, node) : node;
}

}  // namespace tsensor::syntax
