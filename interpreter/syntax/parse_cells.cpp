#include <algorithm>
#include <iterator>
#include <utility>

#include "interpreter/syntax/parser.hpp"

namespace tsensor::syntax {
namespace {

/// Gathers the parses of a notebook's cells into one module.
class CellParser {
 public:
  CellParser(std::string_view text, std::pmr::memory_resource& memory)
      : translation_(translate_cells(text)), allocator_(&memory) {
    const Span whole{0, static_cast<std::uint32_t>(text.size())};
    result_.module = allocator_.new_object<Syntax>(Syntax{Rule::Module, whole});
    result_.stand_in.assign(text.size(), ' ');
  }

  Parse run() && {
    Syntax** link = &result_.module->first;
    for (const Cell& cell : translation_.cells) {
      *link = statements_of(cell);
      if (cell.may_raise && *link != nullptr) {
        // It starts on the header, so that it is not taken for its first statement.
        const Span span{cell.span.begin - 1, cell.span.end};
        *link = allocator_.new_object<Syntax>(Syntax{Rule::MayRaise, span, *link});
      }
      while (*link != nullptr) link = &(*link)->next;
    }
    result_.commands = std::move(translation_.commands);
    return std::move(result_);
  }

 private:
  Syntax* statements_of(const Cell& cell) {
    const std::uint32_t begin = cell.span.begin;
    Parse part = parse(std::string_view(translation_.python).substr(begin, cell.span.end - begin),
                       Novelty::New, *allocator_.resource());
    result_.stand_in.replace(begin, part.stand_in.size(), part.stand_in);
    const std::vector<Syntax*> nodes = move_parse(part, begin);
    std::ranges::copy(part.comments, std::back_inserter(result_.comments));
    std::ranges::move(part.omissions, std::back_inserter(result_.omissions));
    for (Syntax* node : nodes) {
      if (node->is(Rule::Integer) && is_command(node->span.begin)) node->rule = Rule::Command;
      if (node->is(Rule::Module) || node->is(Rule::Block)) group_timed_statements(*node);
    }
    return part.module->first;
  }

  bool is_command(std::uint32_t offset) const {
    return std::ranges::binary_search(translation_.commands, offset, {},
                                      [](const Command& command) { return command.span.begin; });
  }

  void group_timed_statements(Syntax& block) {
    for (Syntax** link = &block.first; *link != nullptr; link = &(*link)->next) {
      const std::uint32_t begin = (*link)->span.begin;
      const auto timed =
          std::ranges::lower_bound(translation_.timed, begin, {}, &TimedCode::first_statement);
      if (timed == translation_.timed.end() || timed->first_statement != begin) continue;
      Syntax* last = *link;
      while (last->next != nullptr && last->next->span.begin < timed->span.end) last = last->next;
      *link = allocator_.new_object<Syntax>(Syntax{Rule::Timed,
                                                   {timed->span.begin, last->span.end},
                                                   *link,
                                                   std::exchange(last->next, nullptr)});
    }
  }

  Translation translation_;
  std::pmr::polymorphic_allocator<> allocator_;
  Parse result_;
};

}  // namespace

Parse parse_cells(std::string_view text, std::pmr::memory_resource& memory) {
  return CellParser(text, memory).run();
}

}  // namespace tsensor::syntax
