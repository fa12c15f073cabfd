#include "interpreter/memo/fingerprint.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "interpreter/python/unknowns.hpp"
#include "interpreter/tensors/networks.hpp"
#include "interpreter/values/containers.hpp"
#include "runtime/integer_ranges.hpp"
#include "runtime/symbolic/renaming.hpp"

namespace tsensor {
namespace {

constexpr int kDeepestFingerprint = 64;
constexpr std::size_t kMostHashedBytes = 1U << 15U;

/// Packs small fields into one word.
template <typename... Fields>
std::uint64_t packed_word(Fields... fields) {
  static_assert(sizeof...(fields) <= sizeof(std::uint64_t));
  std::uint64_t word = 0;
  ((word = word << 8U | static_cast<std::uint8_t>(fields)), ...);
  return word;
}

}  // namespace

Fingerprint::Fingerprint(Interpreter& in, HiddenState& hidden, std::size_t most_words,
                         std::size_t usual_words)
    : in_(in), hidden_(hidden), most_words_(most_words) {
  constexpr std::size_t kWordsPerThing = 12;
  make_room(usual_words);
  positions_.reserve(usual_words / kWordsPerThing);
  given_.reserve(usual_words / kWordsPerThing);
}

void Fingerprint::make_room(std::size_t words) {
  constexpr std::size_t kSpareWords = 32;
  if (used_ + words > words_.size()) words_.resize(2 * used_ + words + kSpareWords);
}

const void* Fingerprint::address_of(const Value& choice) {
  // No object has an odd address.
  return std::bit_cast<const void*>(static_cast<std::uintptr_t>(choice.size().payload()) * 2 + 1);
}

std::optional<std::uint32_t> Fingerprint::position_of(const void* address) const {
  const auto found = positions_.find(address);
  return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

Fingerprint::Given* Fingerprint::meet(const void* address) {
  const auto [entry, is_new] =
      positions_.try_emplace(address, static_cast<std::uint32_t>(given_.size()));
  add_word(entry->second);
  return is_new ? &given_.emplace_back() : nullptr;
}

void Fingerprint::add_text(std::string_view text) {
  has_failed_ = has_failed_ || text.size() > kMostHashedBytes;
  if (has_failed_) return;
  add_word(text.size());
  const std::size_t words = text.size() / sizeof(std::uint64_t) + 1;
  make_room(words);
  std::ranges::copy(text, reinterpret_cast<char*>(&words_[used_]));
  used_ += words;
}

void Fingerprint::add_size(Size size) {
  const Symbols& symbols = in_.symbols;
  if (size.is_number()) return add_word(0), add_word(size.number());
  if (const Atom* atom = symbols.atom_of(size)) {
    add_word(packed_word(atom->kind, 1));
    add_size(atom->first);
    return add_size(atom->second);
  }
  if (size.kind() == Size::Kind::Polynomial) {
    add_word(packed_word(symbols.terms_of(size).size(), 2));
    for (const Term& term : symbols.terms_of(size)) {
      add_word(term.coefficient);
      add_word(term.factors.size());
      for (const SymbolId factor : term.factors) add_size(size_of(factor));
    }
    return;
  }
  const SymbolId symbol = size.payload();
  const auto [entry, is_new] =
      symbol_positions_.try_emplace(symbol, static_cast<std::uint32_t>(symbols_.size()));
  add_word(std::uint64_t{entry->second} << 16U | packed_word(Symbols::class_of(symbol), 3));
  if (!is_new) return;
  symbols_.push_back(symbol);
  // A name shows in what is computed from the symbol.
  add_word(symbols.name_of(symbol) != nullptr ? symbol : -1);
  has_failed_ = has_failed_ || has_range(symbol) || used_ > most_words_;
}

void Fingerprint::add_shape(const Shape& shape) {
  add_word(shape.sizes.size());
  add_size(shape.run);
  for (const Size size : shape.sizes) add_size(size);
}

void Fingerprint::add_storage(const std::shared_ptr<Storage>& storage) {
  add_word(storage ? 1 : 0);
  Given* given = storage ? meet(storage.get()) : nullptr;
  if (given == nullptr) return;
  given->storage = storage;
  has_failed_ = has_failed_ || (storage->bytes() != nullptr && storage->size() > kMostHashedBytes);
}

void Fingerprint::add_tensor(const std::shared_ptr<const Tensor>& tensor, bool is_input) {
  Given* given = meet(tensor.get());
  if (given == nullptr) return;
  given->tensor = tensor;
  const auto& [shape, dtype, library, device, strength, exact_strides, is_tracer, is_presumed,
               range, strides, offset, storage, aliased] = *tensor;
  add_word(packed_word(dtype, library, device, strength, exact_strides, is_tracer, is_presumed,
                       strides.size()));
  add_word(std::bit_cast<std::uint64_t>(range));
  add_word(offset);
  add_shape(shape);
  for (const Size stride : strides) add_size(stride);
  add_storage(storage);
  add_storage(aliased);
  if (!is_input) return;
  inputs_.push_back(tensor);
  add_word(in_.observer.digest_of(*tensor));
}

void Fingerprint::add_names(const Namespace& names) {
  add_word(names.entries().size() * 2 + (names.is_open ? 1 : 0));
  for (const Namespace::Entry& entry : names.entries()) {
    add_word(entry.is_optional ? ~entry.name.hash() : entry.name.hash());
    add(entry.value, false);
  }
}

void Fingerprint::name(Object& object) {
  add_address(&object);
  named_.emplace_back(&object);
}

void Fingerprint::add_object(Object& object, bool is_input) {
  const auto add_all = [&](const Values& values, bool are_inputs) {
    add_word(values.size());
    for (const Value& value : values) add(value, are_inputs);
  };
  add_word(packed_word(object.kind(), object.stands_for_many()));
  if (object.kind() == ObjectKind::Str) {
    add_word(static_cast<Str&>(object).is_bytes ? 1 : 0);
    return add_text(static_cast<Str&>(object).text);
  }
  Given* given = meet(&object);
  if (given == nullptr) return;
  given->object = &object;
  switch (object.kind()) {
    case ObjectKind::Complex:
      add_word(std::bit_cast<std::uint64_t>(static_cast<Complex&>(object).number.real()));
      return add_word(std::bit_cast<std::uint64_t>(static_cast<Complex&>(object).number.imag()));
    case ObjectKind::Tuple: {
      const auto& tuple = static_cast<Tuple&>(object);
      add_word(packed_word(tuple.shape_of.has_value(), tuple.shape_of.value_or(Library::NumPy)));
      return add_all(tuple.items, is_input);
    }
    case ObjectKind::List:
      add(static_cast<List&>(object).rest, is_input);
      return add_all(static_cast<List&>(object).items, is_input);
    case ObjectKind::Dict: {
      const auto& dict = static_cast<Dict&>(object);
      add_word(packed_word(dict.flavor(), dict.is_open(), dict.lists_all_keys()));
      add_word(dict.entries().size());
      for (const Dict::Entry& entry : dict.entries()) {
        if (has_failed_) return;
        add_word(entry.is_optional ? 1 : 0);
        add(entry.key, false);
        add(entry.value, is_input);
      }
      return;
    }
    case ObjectKind::Range: {
      const auto& range = static_cast<Range&>(object);
      for (const Size bound : {range.start, range.stop, range.step}) add_size(bound);
      return;
    }
    case ObjectKind::Slice: {
      const auto& slice = static_cast<Slice&>(object);
      for (const Value* bound : {&slice.start, &slice.stop, &slice.step}) add(*bound, false);
      return;
    }
    case ObjectKind::Tensor: {
      const auto& tensor = static_cast<TensorObject&>(object);
      add_tensor(tensor.tensor, is_input);
      add(tensor.type ? Value(tensor.type) : Value(), false);
      return add_names(tensor.attributes);
    }
    case ObjectKind::OpenShape:
      add_word(packed_word(static_cast<OpenShape&>(object).library));
      return add_shape(static_cast<OpenShape&>(object).shape);
    case ObjectKind::Function: {
      const auto& function = static_cast<Function&>(object);
      name(object);
      if (!hidden_.is_in(&object)) return;
      add_all(function.defaults, false);
      return add_names(function.attributes);
    }
    case ObjectKind::Native: {
      const auto& native = static_cast<Native&>(object);
      add_address(native.function);
      add_address(native.op);
      return add_word(packed_word(native.is_method, native.keeps_receiver));
    }
    case ObjectKind::BoundMethod:
      add(static_cast<BoundMethod&>(object).self, false);
      return add(static_cast<BoundMethod&>(object).function, false);
    case ObjectKind::Descriptor: {
      const auto& descriptor = static_cast<Descriptor&>(object);
      name(object);
      return add_all({descriptor.function, descriptor.setter, descriptor.deleter}, false);
    }
    case ObjectKind::Class:
      name(object);
      return add_all(hidden_.of(static_cast<Class&>(object)), false);
    case ObjectKind::Instance: {
      const auto& instance = static_cast<Instance&>(object);
      has_failed_ = has_failed_ || instance.refresh != nullptr;
      if (const NetworkLog* log = NetworkLog::current(); log != nullptr && log->awaits(instance))
        add_address(instance.built_at.node);
      add(instance.type, false);
      add(instance.payload, is_input);
      return add_names(instance.attributes);
    }
    case ObjectKind::Module:
      return name(object);
    case ObjectKind::LazyImport:
      name(object);
      return add(static_cast<LazyImport&>(object).resolved, false);
    default:
      has_failed_ = true;
  }
}

void Fingerprint::add_unknown(const Value& value, bool is_input) {
  add_word(packed_word(value.sort(), value.is_shifting(), value.has_alternatives()));
  add_size(value.size());
  if (!value.has_alternatives()) {
    has_failed_ = has_failed_ || in_.unknowns.expected.contains(value.size().payload());
    return add_text(name_of_unknown(in_, value));
  }
  Given* given = meet(address_of(value));
  if (given == nullptr) return;
  given->choice = value;
  const Alternatives& alternatives = every_alternative(value);
  add_word(alternatives.size());
  for (const Alternative& each : alternatives) {
    add_size(each.condition);
    add(each.value, is_input);
  }
}

void Fingerprint::add(const Value& value, bool is_input) {
  has_failed_ = has_failed_ || used_ > most_words_ || depth_ > kDeepestFingerprint;
  if (has_failed_) return;
  const Scoped deeper(depth_, depth_ + 1);
  add_word(packed_word(value.tag(), value.is_integer() && value.is_measured()));
  if (value.is(Value::Tag::Object)) return add_object(*value.object(), is_input);
  if (value.is_unknown()) return add_unknown(value, is_input);
  if (value.is_integer()) return add_size(value.size());
  if (value.is(Value::Tag::Float)) add_word(std::bit_cast<std::uint64_t>(value.real()));
  if (value.is(Value::Tag::DType)) add_word(packed_word(value.dtype(), value.dtype_library()));
}

void Fingerprint::add_read(const OuterRead& read) {
  const Value holder = read.holder;
  if (const auto* frame = holder.as<Frame>()) {
    name(*read.holder);
    add_word(read.slot);
    return add(frame->slots[read.slot], false);
  }
  add(holder, false);
  const auto* module = holder.as<Module>();
  if (module == nullptr) return;
  const Namespace::Entry* entry = module->attributes.entry(read.name);
  add_word(read.name.hash());
  add_word(packed_word(module->stage, module->attributes.is_open, module->star_imports.size(),
                       module->imported_libraries, entry != nullptr && entry->is_optional));
  add(entry != nullptr ? entry->value : Value(), false);
}

void Fingerprint::add_fact(const Fact& fact) {
  add_size(fact.subject);
  add_word(packed_word(fact.value.has_value(), fact.is_exact));
  add_word(std::bit_cast<std::uint64_t>(fact.range.low));
  add_word(std::bit_cast<std::uint64_t>(fact.range.high));
  if (fact.value) add_size(*fact.value);
}

void Fingerprint::add_facts() {
  const Symbols& symbols = in_.symbols;
  // What one symbol is known to be may bring in others.
  for (std::size_t done = 0; done < symbols_.size() && !has_failed_;) {
    const std::size_t first = done;
    for (; done < symbols_.size() && !has_failed_; ++done) {
      const Size symbol = size_of(symbols_[done]);
      const auto facets = facets_of(in_, symbol);
      facet_counts_.push_back(facets.size());
      add_word(facets.size());
      for (const UnknownFacts::Facet& facet : facets) {
        add_text(facet.question);
        add_size(facet.answer);
      }
      if (const Fact* fact = symbols.fact_about(symbol)) add_fact(*fact);
    }
    bool is_new = false;
    const std::function<bool(SymbolId)> is_met = [&](SymbolId symbol) {
      const auto found = symbol_positions_.find(symbol);
      if (found == symbol_positions_.end() || found->second >= done) return false;
      is_new = is_new || found->second >= first;
      return true;
    };
    for (const Fact* fact : symbols.assumptions.compound_facts()) {
      is_new = false;
      if (all_symbols(fact->subject, is_met) && is_new) add_fact(*fact);
    }
  }
}

std::uint64_t Fingerprint::hash_of_data() const {
  std::uint64_t hash = 0;
  for (const Given& given : given_) {
    if (given.storage) {
      const std::size_t size = given.storage->bytes() != nullptr ? given.storage->size() : 0;
      hash = XXH3_64bits_withSeed(given.storage->bytes(), size, hash + 1);
    } else if (given.tensor && given.tensor->range.is_known()) {
      const auto state = state_of_range(*given.tensor);
      hash = XXH3_64bits_withSeed(state.data(), sizeof(state), hash);
    }
  }
  return hash;
}

bool Fingerprint::has_same_data() const { return hash_of_data() == data_; }

std::optional<Fingerprint::Key> Fingerprint::finish() {
  if (!has_failed_) add_facts();
  if (has_failed_) return std::nullopt;
  add_word(data_ = hash_of_data());
  const XXH128_hash_t hash = XXH3_128bits(words_.data(), used_ * sizeof(std::uint64_t));
  return Key(hash.low64, hash.high64);
}

}  // namespace tsensor
