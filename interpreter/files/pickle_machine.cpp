#include "interpreter/files/pickle_machine.hpp"

#include <bit>
#include <charconv>
#include <utility>

#include "runtime/work.hpp"

namespace tsensor {
namespace {

using PickledKind = Pickled::Kind;

/// A checkpoint takes about 50 for each tensor.
constexpr std::int64_t kMaxPickleWork = 1'000'000;
constexpr std::int64_t kLongestPickledText = 512;
constexpr std::int64_t kTextBytesPerWork = 32;

std::string pickled_line(ByteReader& bytes) {
  const std::size_t end = bytes.peek(kLongestPickledText).find('\n');
  require_well_formed(end != std::string_view::npos);
  return std::string(bytes.read(static_cast<std::int64_t>(end) + 1).substr(0, end));
}

std::int64_t signed_little_endian(ByteReader& bytes, int width) {
  if (width == 0) return 0;
  const int unused = 64 - 8 * width;
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(bytes.little_endian(width))
                                   << unused) >>
         unused;
}

}  // namespace

const Pickled& PickleMachine::load(ByteReader& bytes) {
  stack_.clear();
  memo_.clear();
  marks_.clear();
  for (char opcode = bytes.read(1)[0]; opcode != '.'; opcode = bytes.read(1)[0]) {
    work::count(work::kVisit);
    if (++work_ > kMaxPickleWork) throw MalformedFile{"holds too many objects to be read", false};
    if (!rearrange(opcode, bytes) && !push_constant(opcode, bytes) && !push_text(opcode, bytes) &&
        !build_container(opcode) && !build_object(opcode, bytes))
      throw MalformedFile{"is not a pickle of a binary protocol", false};
  }
  return pop();
}

bool PickleMachine::push_constant(char opcode, ByteReader& bytes) {
  switch (opcode) {
    case 'N':
      return push(PickledKind::None), true;
    case '\x88':
    case '\x89':
      return push(PickledKind::Bool, opcode == '\x88' ? 1 : 0), true;
    case 'K':
    case 'M':
      return push(PickledKind::Int, bytes.little_endian(opcode == 'K' ? 1 : 2)), true;
    case 'J':
      return push(PickledKind::Int, signed_little_endian(bytes, 4)), true;
    case '\x8a':
    case '\x8b': {
      const std::int64_t width = bytes.little_endian(opcode == '\x8a' ? 1 : 4);
      if (width > 8) return bytes.skip(width), push(PickledKind::Other), true;
      return push(PickledKind::Int, signed_little_endian(bytes, static_cast<int>(width))), true;
    }
    case 'I':
    case 'L': {
      const std::string digits = pickled_line(bytes);
      std::int64_t number = 0;
      const bool fits =
          std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc();
      const bool is_flag = digits == "00" || digits == "01";
      return push(is_flag ? PickledKind::Bool
                  : fits  ? PickledKind::Int
                          : PickledKind::Other,
                  number),
             true;
    }
    case 'G':
      return push(PickledKind::Float).real = std::bit_cast<double>(bytes.big_endian(8)), true;
    default:
      return false;
  }
}

bool PickleMachine::push_text(char opcode, ByteReader& bytes) {
  struct Form {
    char opcode;
    PickledKind kind;
    int length_bytes;
  };
  constexpr Form kForms[] = {{'\x8c', PickledKind::Text, 1},  {'X', PickledKind::Text, 4},
                             {'\x8d', PickledKind::Text, 8},  {'C', PickledKind::Bytes, 1},
                             {'B', PickledKind::Bytes, 4},    {'\x8e', PickledKind::Bytes, 8},
                             {'\x96', PickledKind::Other, 8}, {'U', PickledKind::OldText, 1},
                             {'T', PickledKind::OldText, 4}};
  for (const Form& form : kForms) {
    if (form.opcode != opcode) continue;
    Pickled& text = push(form.kind, bytes.little_endian(form.length_bytes));
    text.text = bytes.read(std::min(text.number, kLongestPickledText));
    bytes.skip(text.number - std::ssize(text.text));
    work_ += std::ssize(text.text) / kTextBytesPerWork;
    return true;
  }
  return false;
}

bool PickleMachine::build_container(char opcode) {
  const auto push_with = [this](PickledKind kind, std::vector<const Pickled*> items) {
    push(kind).items = std::move(items);
    return true;
  };
  switch (opcode) {
    case ')':
      return push_with(PickledKind::Tuple, {});
    case '\x85':
    case '\x86':
    case '\x87':
      return push_with(PickledKind::Tuple, pop_several(opcode - '\x84'));
    case 't':
      return push_with(PickledKind::Tuple, pop_to_mark());
    case ']':
      return push_with(PickledKind::List, {});
    case '}':
      return push_with(PickledKind::Dict, {});
    case '\x8f':
      return push_with(PickledKind::Set, {});
    case '\x91':
      return push_with(PickledKind::Other, pop_to_mark());
    case 'a':
      return add_items(pop_several(1)), true;
    case 'e':
    case '\x90':
      return add_items(pop_to_mark()), true;
    case 's':
      return add_entries(pop_several(2)), true;
    case 'u':
      return add_entries(pop_to_mark()), true;
    default:
      return false;
  }
}

bool PickleMachine::build_object(char opcode, ByteReader& bytes) {
  switch (opcode) {
    case 'c': {
      const std::string module = pickled_line(bytes);
      push(PickledKind::Global).text = module + "." + pickled_line(bytes);
      return true;
    }
    case '\x93': {
      const auto parts = pop_several(2);
      push(PickledKind::Global).text = parts[0]->text + "." + parts[1]->text;
      work_ += std::ssize(top().text) / kTextBytesPerWork;
      return true;
    }
    case 'R':
    case '\x81':
    case '\x92': {
      const auto parts = pop_several(opcode == '\x92' ? 3 : 2);
      return push_call(*parts[0], parts[1]->items), true;
    }
    case 'o':
      return pop_to_mark(), push(PickledKind::Other), true;
    case 'Q': {
      const Pickled& fields = pop();
      work_ += std::ssize(fields.items);
      return push(PickledKind::Persistent).items = fields.items, true;
    }
    case 'b': {
      const Pickled& state = pop();
      top().state = &state;
      if (on_built) on_built(top());
      return true;
    }
    default:
      return false;
  }
}

bool PickleMachine::rearrange(char opcode, ByteReader& bytes) {
  switch (opcode) {
    case '\x80':
      return bytes.skip(1), true;
    case '\x95':
      return bytes.skip(8), true;
    case '(':
      return marks_.push_back(stack_.size()), true;
    case '0':
      return pop(), true;
    case '1':
      return pop_to_mark(), true;
    case '\x94':
      return memo_.push_back(&top()), true;
    case 'q':
    case 'r': {
      const std::int64_t place = bytes.little_endian(opcode == 'q' ? 1 : 4);
      require_well_formed(place < kMaxPickleWork);
      if (place >= std::ssize(memo_)) memo_.resize(place + 1);
      return memo_[place] = &top(), true;
    }
    case 'h':
    case 'j': {
      const std::int64_t place = bytes.little_endian(opcode == 'h' ? 1 : 4);
      require_well_formed(place < std::ssize(memo_) && memo_[place] != nullptr);
      return stack_.push_back(memo_[place]), true;
    }
    default:
      return false;
  }
}

Pickled& PickleMachine::push(Pickled::Kind kind, std::int64_t number) {
  return *stack_.emplace_back(&objects_.emplace_back(Pickled{kind, number}));
}

Pickled& PickleMachine::top() {
  require_well_formed(!stack_.empty());
  return *stack_.back();
}

Pickled& PickleMachine::pop() {
  Pickled& object = top();
  stack_.pop_back();
  return object;
}

std::vector<const Pickled*> PickleMachine::pop_several(std::size_t count) {
  require_well_formed(count <= stack_.size());
  std::vector<const Pickled*> objects(stack_.end() - static_cast<std::ptrdiff_t>(count),
                                      stack_.end());
  stack_.resize(stack_.size() - count);
  return objects;
}

std::vector<const Pickled*> PickleMachine::pop_to_mark() {
  require_well_formed(!marks_.empty() && marks_.back() <= stack_.size());
  const std::size_t count = stack_.size() - marks_.back();
  marks_.pop_back();
  return pop_several(count);
}

void PickleMachine::add_items(const std::vector<const Pickled*>& items) {
  Pickled& container = top();
  if (container.kind != PickledKind::List && container.kind != PickledKind::Set)
    container.kind = PickledKind::Other;
  container.items.insert(container.items.end(), items.begin(), items.end());
}

void PickleMachine::add_entries(const std::vector<const Pickled*>& entries) {
  require_well_formed(entries.size() % 2 == 0);
  top().entries.insert(top().entries.end(), entries.begin(), entries.end());
}

void PickleMachine::push_call(const Pickled& callee, std::vector<const Pickled*> arguments) {
  Pickled& call = push(callee.kind == PickledKind::Global ? PickledKind::Call : PickledKind::Other);
  call.text = callee.text;
  call.items = std::move(arguments);
  work_ += std::ssize(call.items) + std::ssize(call.text) / kTextBytesPerWork;
}

}  // namespace tsensor
