// What the model of `re` is made of.
#include <algorithm>
#include <map>
#include <tuple>

#include "interpreter/formats/regex.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/python/builtins/support.hpp"

namespace tsensor::builtins {
namespace {

/// From the first two arguments, a pattern and its flags. Throws CannotTell unless it can be run.
Regex regex_given(Interpreter& in, const Arguments& arguments) {
  constexpr std::size_t kMostKept = 512;
  thread_local std::map<std::tuple<std::string, std::int64_t, bool>, Regex> kept;
  const auto* pattern = unwrapped(arguments[0]).as<Str>();
  if (pattern == nullptr) throw CannotTell{};
  pay_for(in, std::ssize(pattern->text));
  if (kept.size() > kMostKept) kept.clear();
  const std::int64_t flags = integer_of(in, arguments[1]);
  const Regex& regex = kept.try_emplace({pattern->text, flags, pattern->is_bytes}, pattern->text,
                                        flags, pattern->is_bytes)
                           .first->second;
  if (!regex.is_usable()) throw CannotTell{};
  return regex;
}

/// Converts between Python's indexes into a string and its bytes.
class CharacterIndex {
 public:
  explicit CharacterIndex(const Str& text) : text_(text.text) {
    if (!text.is_bytes && count_characters(text_) != std::ssize(text_))
      characters_ = characters_of(text);
  }

  std::size_t offset_of(std::int64_t index) const {
    const auto position = static_cast<std::size_t>(std::max<std::int64_t>(index, 0));
    if (characters_.empty()) return std::min(position, text_.size());
    return position < characters_.size() ? characters_[position].data() - text_.data()
                                         : text_.size();
  }

  Value span_of(std::string_view part) const {
    if (part.data() == nullptr) return Value::tuple({Value::integer(-1), Value::integer(-1)});
    return Value::tuple({index_of(part.data()), index_of(part.data() + part.size())});
  }

 private:
  Value index_of(const char* byte) const {
    if (characters_.empty()) return Value::integer(byte - text_.data());
    const auto start = [](std::string_view character) { return character.data(); };
    return Value::integer(std::ranges::lower_bound(characters_, byte, {}, start) -
                          characters_.begin());
  }

  std::string_view text_;
  std::vector<std::string_view> characters_;
};

Value regex_find(Interpreter& in, Arguments& arguments) {
  constexpr std::int64_t kWorkPerStep = 64;
  const Regex regex = regex_given(in, arguments);
  const auto* text = unwrapped(arguments[2]).as<Str>();
  if (text == nullptr || text->is_bytes != unwrapped(arguments[0]).as<Str>()->is_bytes)
    throw CannotTell{};
  const std::string& how = text_of(in, arguments[3]);
  const std::int64_t most = integer_of(in, arguments[4]);
  const CharacterIndex index(*text);
  const Value* first = given(arguments, 5);
  const Value* last = given(arguments, 6);
  const std::string_view subject =
      std::string_view(text->text)
          .substr(0, last != nullptr ? index.offset_of(integer_of(in, *last)) : SIZE_MAX);
  Regex::Search search{.from = first != nullptr ? index.offset_of(integer_of(in, *first)) : 0,
                       .anchoring = how == "match"       ? Regex::Anchoring::Start
                                    : how == "fullmatch" ? Regex::Anchoring::Both
                                                         : Regex::Anchoring::None,
                       .most = most == 0 ? SIZE_MAX : static_cast<std::size_t>(most)};
  if (most < 0 || search.from > subject.size()) search.most = 0;
  if (is_overdrawn(in)) throw CannotTell{};
  const auto matches = regex.find(subject, search);
  in.budget.steps += search.work / kWorkPerStep;
  if (!matches) {
    note_abandoned(in, "the regular expression takes too long to match");
    throw CannotTell{};
  }

  const auto part = [&](std::string_view piece) {
    pay_for(in, std::ssize(piece));
    return piece.data() != nullptr ? make<Str>(std::string(piece), text->is_bytes) : Value::none();
  };
  pay_for(in, std::ssize(*matches) * (regex.group_count() + 1));
  Values found, gaps;
  const char* gap = subject.data();
  for (const Regex::Match& match : *matches) {
    Values groups, spans;
    for (const std::string_view group : match.groups) {
      groups.push_back(part(group));
      spans.push_back(index.span_of(group));
    }
    found.push_back(Value::tuple({Value::tuple(std::move(groups)), Value::tuple(std::move(spans)),
                                  Value::integer(match.last_group)}));
    if (how == "all") gaps.push_back(part({gap, match.groups[0].data()}));
    gap = match.groups[0].data() + match.groups[0].size();
  }
  if (how == "all") gaps.push_back(part({gap, subject.data() + subject.size()}));
  return Value::tuple({Value::list(std::move(found)), Value::list(std::move(gaps))});
}

Value regex_facts(Interpreter& in, Arguments& arguments) {
  const Regex regex = regex_given(in, arguments);
  const Ref<Dict> names = make<Dict>();
  for (const auto& [group, name] : regex.group_names())
    names->set(Value::string(name), Value::integer(group));
  return Value::tuple({Value::integer(regex.group_count()), names, Value::integer(regex.flags())});
}

/// Modules compile many patterns that they never use, so one is looked at here only if a handler
/// waits for it to be refused.
Value regex_check(Interpreter& in, Arguments& arguments) {
  if (!in.exceptions.catchers.empty()) regex_given(in, arguments);
  return Value::none();
}

constexpr NativeFunction kRegexIntrinsics[] = {
    {"regex_find", regex_find}, {"regex_facts", regex_facts}, {"regex_check", regex_check}};
const NativeFamily kRegexIntrinsicsFamily("op", kRegexIntrinsics);

}  // namespace
}  // namespace tsensor::builtins
