#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "interpreter/interpreter.hpp"
#include "interpreter/memo/hidden_state.hpp"
#include "runtime/flat_map.hpp"

namespace tsensor {

/// All that a call can see, as a hash. Objects and symbols are numbered in the order that they are
/// met, so two layers of one build have the same, and so have two batches of unknown length.
class Fingerprint {
 public:
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  /// One of the things that were met. Objects are not held, since being shared changes their joins.
  struct Given {
    Object* object = nullptr;
    Value choice;
    std::shared_ptr<const Tensor> tensor;
    std::shared_ptr<Storage> storage;
  };

  /// It gives up after `most_words`, and makes room for `usual_words`.
  Fingerprint(Interpreter& in, HiddenState& hidden, std::size_t most_words,
              std::size_t usual_words);

  std::size_t words() const { return used_; }
  void add_word(std::uint64_t word) {
    if (used_ == words_.size()) make_room(1);
    words_[used_++] = word;
  }
  void add_address(const void* address) { add_word(std::bit_cast<std::uintptr_t>(address)); }
  /// Tensors that are in no instance count as `inputs`.
  void add_argument(const Value& value) { add(value, true); }
  void add_read(const OuterRead& read);
  /// Adds what is assumed of the symbols. Empty if something could not be described.
  std::optional<Key> finish();

  /// `address` is that of an object, a tensor or a storage, or what `address_of` gives.
  std::optional<std::uint32_t> position_of(const void* address) const;
  static const void* address_of(const Value& choice);
  const Given& given(std::uint32_t position) const { return given_[position]; }
  bool has_symbol(SymbolId symbol) const { return symbol_positions_.contains(symbol); }
  const std::vector<SymbolId>& symbols() const { return symbols_; }
  /// How many facets each of them had.
  const std::vector<std::size_t>& facet_counts() const { return facet_counts_; }
  const std::vector<std::shared_ptr<const Tensor>>& inputs() const { return inputs_; }
  /// What the key names by its address, and which must therefore outlive the key.
  Values take_named() { return std::move(named_); }
  /// Whether the data and ranges of the tensors are as they were, which no undo log tells.
  bool has_same_data() const;

 private:
  void make_room(std::size_t words);
  void add(const Value& value, bool is_input);
  void add_unknown(const Value& value, bool is_input);
  void add_object(Object& object, bool is_input);
  void add_tensor(const std::shared_ptr<const Tensor>& tensor, bool is_input);
  void add_storage(const std::shared_ptr<Storage>& storage);
  void add_names(const Namespace& names);
  void add_text(std::string_view text);
  void add_size(Size size);
  void add_shape(const Shape& shape);
  void add_fact(const Fact& fact);
  void add_facts();
  void name(Object& object);
  /// Adds the position of what is at `address`. Null if it has been met before.
  Given* meet(const void* address);
  std::uint64_t hash_of_data() const;

  Interpreter& in_;
  HiddenState& hidden_;
  std::size_t most_words_;
  bool has_failed_ = false;
  int depth_ = 0;
  std::vector<std::uint64_t> words_;
  std::size_t used_ = 0;
  FlatMap<const void*, std::uint32_t> positions_;
  std::vector<Given> given_;
  FlatMap<SymbolId, std::uint32_t> symbol_positions_;
  std::vector<SymbolId> symbols_;
  std::vector<std::size_t> facet_counts_;
  std::vector<std::shared_ptr<const Tensor>> inputs_;
  Values named_;
  std::uint64_t data_ = 0;
};

}  // namespace tsensor
