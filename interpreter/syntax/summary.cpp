#include "interpreter/syntax/summary.hpp"

#include <algorithm>
#include <map>

#include "interpreter/syntax/targets.hpp"

namespace tsensor {
namespace {

/// The methods by which Python's containers, arrays and estimators change.
constexpr std::string_view kChangingMethods[] = {
    "add",         "append",  "appendleft",  "clear",         "discard",     "extend",
    "fill",        "insert",  "pop",         "popitem",       "popleft",     "remove",
    "resize",      "reverse", "setdefault",  "sort",          "update",      "__setitem__",
    "__delitem__", "fit",     "fit_predict", "fit_transform", "partial_fit", "set_params"};
/// Calls whose result is, or holds, part of what they are given or called on.
constexpr std::string_view kLookingCalls[] = {"enumerate", "get",        "items",  "next",   "iter",
                                              "reversed",  "setdefault", "sorted", "values", "zip"};

bool changes_receiver(Name method) {
  const std::string_view text = method.text();
  return std::ranges::count(kChangingMethods, text) > 0 ||
         (text.ends_with('_') && !text.starts_with('_'));
}

void add_name(std::vector<Name>& names, Name name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

void add_variable(std::vector<Summary::Variable>& variables, const Summary::Variable& variable) {
  const auto is_same = [&](const Summary::Variable& other) {
    return other.name == variable.name && other.binding.depth == variable.binding.depth;
  };
  if (std::ranges::none_of(variables, is_same)) variables.push_back(variable);
}

class Summariser {
 public:
  explicit Summariser(const Code& code) : codes_{&code} {}

  Summary run() {
    visit_code();
    return std::move(summary_);
  }

 private:
  /// How many frames inside the summarised one the variable lives; negative if outside it.
  int level_of(const Node& variable) const {
    if (variable.binding.slot == Binding::kGlobal) return -1;
    return static_cast<int>(codes_.size()) - 1 - variable.binding.depth;
  }
  bool is_self(const Node& node) const {
    return node.kind == NodeKind::Variable && level_of(node) == 0 && node.binding.slot == 0 &&
           !codes_[0]->parameters.empty();
  }
  Summary::Variable outer_variable(const Node& node) const {
    const bool is_global = node.binding.slot == Binding::kGlobal;
    return {node.name, {node.binding.slot, is_global ? 0 : -level_of(node)}};
  }

  void add_place(Summary::Holders& holders, const Node& node) {
    if (node.kind == NodeKind::Attribute)
      add_name(is_self(node[0]) ? holders.own_attributes : holders.attributes, node.name);
    else if (node.kind == NodeKind::Variable && level_of(node) < 0)
      add_variable(holders.variables, outer_variable(node));
  }

  /// Adds the places from which the object that `node` gives may have come.
  void add_holder(Summary::Holders& holders, const Node& node, int aliases_left = 3) {
    const auto add_each = [&](std::span<const Node* const> parts) {
      for (const Node* part : parts) add_holder(holders, *part, aliases_left);
    };
    switch (node.kind) {
      case NodeKind::Variable:
        if (level_of(node) < 0) break;
        if (level_of(node) == 0 && node.binding.slot < std::ssize(codes_[0]->parameters))
          holders.has_parameter = true;
        for (auto [at, end] = sources_.equal_range(node.name.text());
             aliases_left > 0 && node.binding.depth == 0 && at != end; ++at)
          add_holder(holders, *at->second, aliases_left - 1);
        return;
      case NodeKind::Subscript:
      case NodeKind::Keyword:
        return add_holder(holders, node[0], aliases_left);
      case NodeKind::Conditional:
        return add_each(node.children.subspan(1));
      case NodeKind::And:
      case NodeKind::Or:
      case NodeKind::Tuple:
        return add_each(node.children);
      case NodeKind::Call:
        if (std::ranges::count(kLookingCalls, node[0].name.text()) == 0) return;
        return add_each(node[0].kind == NodeKind::Attribute ? node[0].children
                                                            : node.children.subspan(1));
      default:
        break;
    }
    add_place(holders, node);
  }

  void visit_code() {
    const Node& body = *codes_.back()->body;
    auto outer_sources = std::exchange(sources_, {});
    for (const Assignment& each : assignments_in(body))
      sources_.emplace(each.variable->name.text(), each.source);
    std::vector<const Node*> targets;
    collect_targets(body, targets);
    for (const Node* target : targets) {
      if (target->kind == NodeKind::Subscript) add_holder(summary_.changed, (*target)[0]);
      if (target->kind == NodeKind::Attribute && target->name == "data")
        add_holder(summary_.changed, (*target)[0]);
      add_place(summary_.assigned, *target);
    }
    visit(&body);
    sources_ = std::move(outer_sources);
  }

  void visit_call(const Node& call) {
    const Node& callee = call[0];
    if (callee.name == "setattr" && call.children.size() == 4) {
      const bool is_own = is_self(call[1]);
      if (call[2].kind == NodeKind::Text)
        add_name(is_own ? summary_.assigned.own_attributes : summary_.assigned.attributes,
                 Name(call[2].text));
      summary_.assigns_any |= call[2].kind != NodeKind::Text;
      summary_.assigns_any_own |= is_own && call[2].kind != NodeKind::Text;
    }
    if (callee.kind != NodeKind::Variable || level_of(callee) >= 0) return;
    Summary::Holders arguments;
    for (const Node* argument : call.children.subspan(1)) add_holder(arguments, *argument);
    if (arguments.has_parameter || !arguments.variables.empty() ||
        !arguments.own_attributes.empty() || !arguments.attributes.empty())
      summary_.calls.push_back({outer_variable(callee), std::move(arguments)});
  }

  void visit(const Node* node) {
    if (node == nullptr) return;
    if (node->kind == NodeKind::Variable && level_of(*node) < 0) {
      add_variable(summary_.used, outer_variable(*node));
    } else if (node->kind == NodeKind::Attribute) {
      add_name(summary_.mentioned, node->name);
      if (changes_receiver(node->name)) add_holder(summary_.changed, (*node)[0]);
    } else if (node->kind == NodeKind::AugAssign) {
      add_holder(summary_.changed, (*node)[0]);
    } else if (node->kind == NodeKind::Call) {
      visit_call(*node);
    }
    for (const Node* child : node->children) visit(child);
    if (node->code == nullptr) return;
    codes_.push_back(node->code);
    visit_code();
    codes_.pop_back();
  }

  /// The summarised Code, and those nested in it around the node that is being visited.
  std::vector<const Code*> codes_;
  /// What the innermost one assigns to each of its variables.
  std::multimap<std::string_view, const Node*> sources_;
  Summary summary_;
};

}  // namespace

const Summary& summary_of(const Code& code) {
  std::call_once(code.summarising,
                 [&] { code.summary = std::make_shared<Summary>(Summariser(code).run()); });
  return *code.summary;
}

}  // namespace tsensor
