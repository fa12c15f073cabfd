#include <algorithm>
#include <iterator>

#include "interpreter/syntax/lowering.hpp"

namespace tsensor::syntax {

/// The children of a FormatString so far, and the text since its last field.
struct Lowering::Pieces {
  Span span;
  Nodes nodes;
  std::string text;
  bool is_exact = true;
};

const Node* Lowering::string(Syntax& syntax) {
  const bool is_joined = syntax.is(Rule::ConcatenatedString);
  const StringOpening first = opening_of(text_of(syntax));
  const bool is_bytes = first.is_bytes;
  bool is_format = false;
  Pieces pieces{syntax.span};
  for (Syntax& part : Siblings{is_joined ? syntax.first : &syntax}) {
    const StringOpening opening = opening_of(text_of(part));
    if (opening.is_bytes != is_bytes || (is_bytes && opening.is_format)) {
      refuse(part.span, "bytes and text cannot be joined");
    }
    if (opening.is_template != first.is_template) {
      refuse(part.span, "a t-string can be joined only to another");
    }
    is_format = is_format || opening.is_format;
    add_pieces({part.span.begin + opening.length, part.span.end - opening.quote_length}, part.first,
               opening, pieces);
    if (!is_joined) break;
  }
  if (first.is_template) {
    // Its fields are evaluated, but not formatted.
    Nodes operands;
    for (const Node* piece : pieces.nodes) {
      std::ranges::copy_if(piece->children, std::back_inserter(operands),
                           [](const Node* part) { return part != nullptr; });
    }
    return make_from(NodeKind::Opaque, syntax.span, operands);
  }
  if (!pieces.is_exact) {
    const Node* fields = make_from(NodeKind::FormatString, syntax.span, pieces.nodes);
    return make(NodeKind::Opaque, syntax.span, {fields});
  }
  if (is_format) {
    end_text(pieces);
    return make_from(NodeKind::FormatString, syntax.span, pieces.nodes);
  }
  Node* node = make(is_bytes ? NodeKind::Bytes : NodeKind::Text, syntax.span);
  node->text = arena_.keep(pieces.text);
  return node;
}

void Lowering::add_pieces(Span inside, Syntax* fields, const StringOpening& opening,
                          Pieces& pieces) {
  const auto add_text = [&](Span span) {
    const Unescaped outcome = unescape(file_.text_of(span), opening, pieces.text);
    if (outcome == Unescaped::Invalid) refuse(span, "the string has a malformed escape");
    pieces.is_exact = pieces.is_exact && outcome == Unescaped::Exactly;
  };
  for (const Syntax& field : Siblings{fields}) {
    add_text({inside.begin, field.span.begin});
    add_field(field, opening, pieces);
    inside.begin = field.span.end;
  }
  add_text(inside);
}

void Lowering::add_field(const Syntax& field, const StringOpening& opening, Pieces& pieces) {
  const Level level(*this, field.span);
  Syntax& value = *field.first;
  const Syntax* conversion = field.find(Rule::TypeConversion);
  const Syntax* specification = field.find(Rule::FormatSpecifier);
  const std::uint32_t value_end =
      value.next != nullptr ? value.next->span.begin : field.span.end - 1;
  const bool echoes = tokens_between(value.span.end, value_end) == "=";
  if (echoes) pieces.text += file_.text_of({field.span.begin + 1, value_end});
  end_text(pieces);

  const Node* lowered = expression(value);
  const Node* format = nullptr;
  if (specification != nullptr) {
    Pieces inner{specification->span};
    add_pieces({inner.span.begin + 1, field.span.end - 1}, specification->first, opening, inner);
    end_text(inner);
    format = make_from(NodeKind::FormatString, inner.span, inner.nodes);
    pieces.is_exact = pieces.is_exact && inner.is_exact;
  }
  Node* node = make(NodeKind::FormatField, field.span, {lowered, format});
  if (conversion != nullptr) {
    node->integer = static_cast<unsigned char>(text_of(*conversion).back());
    if (node->integer != 'r' && node->integer != 's' && node->integer != 'a') {
      refuse(conversion->span, "expected !r, !s or !a");
    }
  } else if (echoes && format == nullptr) {
    node->integer = 'r';
  }
  pieces.nodes.push_back(node);
}

void Lowering::end_text(Pieces& pieces) {
  if (pieces.text.empty()) return;
  Node* node = make(NodeKind::Text, pieces.span);
  node->text = arena_.keep(pieces.text);
  pieces.nodes.push_back(node);
  pieces.text.clear();
}

}  // namespace tsensor::syntax
