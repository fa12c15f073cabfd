#include "analyzer/summary/tabulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "analyzer/inspection/layers.hpp"
#include "interpreter/interpreter.hpp"
#include "runtime/symbolic/symbols.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostTensorsInCell = 3;
constexpr std::size_t kLongestCount = 120;
constexpr std::string_view kSizeLetters = "NMKLPQ";

std::string with_commas(std::int64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

/// A term that has no spelling is left out, which leaves a lower bound if it only adds.
Count count_of(const Amount& amount) {
  Count count{.text = "", .is_exact = amount.is_exact, .is_estimate = amount.is_estimate};
  Count unknown{.is_exact = false};
  for (const Term& term : Symbols::current().expand(amount.least.resolved())) {
    const std::int64_t scale = std::abs(term.coefficient);
    std::string text = scale != 1 || term.factors.empty() ? with_commas(scale) : "";
    bool is_spelled = true;
    for (const SymbolId factor : term.factors) {
      const std::string name = size_of(factor).to_string();
      const bool is_quotient = name.find_first_of("/%") != std::string::npos;
      text += (text.empty() ? "" : "*") + (is_quotient ? "(" + name + ")" : name);
      is_spelled = is_spelled && name != "?";
    }
    if (!is_spelled) {
      if (term.coefficient < 0) return unknown;
      count.is_exact = false;
      continue;
    }
    if (term.coefficient < 0) count.text += count.text.empty() ? "-" : " - ";
    count.text += (term.coefficient < 0 || count.text.empty() ? "" : " + ") + text;
    if (!term.factors.empty()) count.number.reset();
    if (count.number) count.number = term.coefficient;
  }
  if (count.text.empty()) count.text = "0";
  return count.text.size() > kLongestCount || count.number.value_or(0) < 0 ? unknown : count;
}

std::string cell_of(std::span<const PassedTensor> tensors) {
  std::string text;
  for (const PassedTensor& tensor : tensors.first(std::min(tensors.size(), kMostTensorsInCell))) {
    const bool is_unknown = tensor.shape.is_open() && tensor.shape.listed() == 0;
    text += (text.empty() ? "" : ", ") + (tensor.key.empty() ? "" : tensor.key + "=") +
            (is_unknown ? "?" : tensor.shape.resolved().to_string());
  }
  if (tensors.size() > kMostTensorsInCell)
    text += fmt::format(" and {} more", tensors.size() - kMostTensorsInCell);
  return text;
}

/// Keras's name for the layers of a class: `max_pooling2d` for `MaxPooling2D`.
std::string keras_stem(std::string_view type) {
  const auto is = [&](int (*test)(int), std::size_t at) {
    return at < type.size() && test(static_cast<unsigned char>(type[at])) != 0;
  };
  std::string stem;
  for (std::size_t i = 0; i < type.size(); ++i) {
    if (i > 0 && is(std::isupper, i) && (is(std::islower, i - 1) || is(std::islower, i + 1)))
      stem += '_';
    stem += static_cast<char>(std::tolower(static_cast<unsigned char>(type[i])));
  }
  return stem;
}

/// The weights below a layer, by what tells them apart.
struct WeightSet {
  using Key = std::pair<const void*, std::string_view>;

  void merge(WeightSet other) {
    weights.merge(other.weights);
    is_complete = is_complete && other.is_complete;
  }

  std::map<Key, const Weight*> weights;
  bool is_complete = true;
};

class Tabulator {
 public:
  ModelSummary run(std::span<const LayerUse> networks, const Work& program) {
    for (const LayerUse& network : networks) {
      network.list_layers(called_, true);
      find_symbols(network, true);
    }
    label_symbols();
    WeightSet all;
    Work work = networks.empty() ? program : Work();
    for (const LayerUse& network : networks) {
      network_ = &network;
      summary_.rows.push_back(row_of(network, all));
      work += network.work;
    }
    summary_.total = counts_of(all, work.multiply_adds, work.output_bytes);
    Amount frozen;
    for (const auto& [key, weight] : all.weights) {
      if (weight->is_frozen == Truth::Yes) frozen += {weight->shape.element_count()};
      if (weight->is_frozen == Truth::Unknown) frozen.is_exact = false;
    }
    summary_.frozen_parameters = count_of(frozen);
    return std::move(summary_);
  }

 private:
  void find_symbols(Size size) {
    const Symbols& symbols = Symbols::current();
    for (const Term& term : symbols.expand(size.resolved())) {
      for (const SymbolId factor : term.factors) {
        if (const std::string* name = symbols.name_of(factor)) {
          names_.insert(*name);
        } else if (const Atom* atom = symbols.atom_of(size_of(factor))) {
          if (atom->kind > Atom::Kind::Max) continue;
          find_symbols(atom->first);
          find_symbols(atom->second);
        } else if (unnamed_.size() < kSizeLetters.size() &&
                   std::ranges::count(unnamed_, factor) == 0) {
          unnamed_.push_back(factor);
        }
      }
    }
  }

  void find_symbols(const LayerUse& use, bool is_outermost) {
    const auto find_in = [&](const Shape& shape) {
      for (const Size size : shape.sizes) find_symbols(size);
    };
    for (const PassedTensor& input : use.inputs) {
      if (is_outermost) find_in(input.shape);
    }
    for (const Weight& weight : use.weights) find_in(weight.shape);
    for (const LayerUse& part : use.parts)
      find_symbols(part, is_outermost && use.outcome == LayerUse::Outcome::NotCalled);
  }

  void label_symbols() {
    for (const char each : kSizeLetters) {
      const std::string letter(1, each);
      if (names_.contains(letter) || summary_.letters.size() == unnamed_.size()) continue;
      Symbols::current().label(size_of(unnamed_[summary_.letters.size()]), letter);
      summary_.letters.push_back(letter);
    }
  }

  std::string name_of(const LayerUse& use) {
    if (!use.name.empty()) return use.name;
    if (std::optional<std::string> name = given_name(use.layer)) return *name;
    std::string type = class_name(use.layer);
    if (member_of(use.layer, TSENSOR_NAME("_added_weights")) == nullptr) return type;
    const auto [entry, is_new] = keras_names_.try_emplace(use.layer.object(), keras_stem(type));
    if (const int earlier = is_new ? stem_uses_[entry->second]++ : 0)
      entry->second += fmt::format("_{}", earlier);
    return entry->second;
  }

  static LayerCounts counts_of(const WeightSet& set, const Amount& multiply_adds,
                               const Amount& output_bytes) {
    Amount elements{0, set.is_complete};
    Amount bytes = elements;
    for (const auto& [key, weight] : set.weights) {
      elements += {weight->shape.element_count()};
      bytes += byte_count(weight->shape, weight->dtype);
    }
    return {count_of(elements), count_of(bytes), count_of(multiply_adds), count_of(output_bytes)};
  }

  /// Adds the weights of `use` itself to `set`.
  void add_own_weights(const LayerUse& use, WeightSet& set) {
    set.is_complete = set.is_complete && use.lists_all_weights;
    for (const Weight& weight : use.weights) {
      const void* owner = weight.path.empty() ? static_cast<const void*>(weight.object.object())
                                              : static_cast<const void*>(network_);
      const WeightSet::Key key{owner, weight.path};
      set.weights.emplace(key, &weight);
      seen_.insert(key);
    }
  }

  void add_all_weights(const LayerUse& use, WeightSet& set) {
    add_own_weights(use, set);
    for (const LayerUse& part : use.parts) add_all_weights(part, set);
  }

  /// Adds the row's weights to `outer`.
  LayerRow row_of(const LayerUse& use, WeightSet& outer) {
    using Outcome = LayerUse::Outcome;
    LayerRow row{.name = name_of(use),
                 .type = class_name(use.layer),
                 .inputs = cell_of(use.inputs),
                 .outputs = cell_of(use.outputs),
                 .is_called = use.outcome != Outcome::NotCalled,
                 .has_failed = use.outcome == Outcome::Raised,
                 .calls = use.calls.is(1) ? "" : use.calls.to_string()};
    const std::size_t known = seen_.size();
    WeightSet set;
    add_own_weights(use, set);
    // A library's layer uses the weights of those inside it without calling them.
    const bool is_whole =
        use.outcome == Outcome::Returned && use.layer.as<Instance>()->type->is_model;
    for (const LayerUse& part : use.parts) {
      if (part.outcome != Outcome::NotCalled ||
          (!is_whole && !called_.contains(part.layer.object()))) {
        row.parts.push_back(row_of(part, set));
      } else if (!called_.contains(part.layer.object())) {
        add_all_weights(part, set);
      } else {
        // It has a row where it is called, which is not to look like a second use.
        const Scoped unseen(seen_, {});
        add_all_weights(part, set);
      }
    }
    Amount output_bytes{0, !row.has_failed};
    for (const PassedTensor& output : use.outputs)
      output_bytes += byte_count(output.shape, output.dtype);
    row.counts = counts_of(set, use.work.multiply_adds, output_bytes);
    row.is_shared = !set.weights.empty() && seen_.size() == known;
    outer.merge(std::move(set));
    return row;
  }

  ModelSummary summary_;
  const LayerUse* network_ = nullptr;
  std::unordered_set<const Object*> called_;
  std::set<WeightSet::Key> seen_;
  std::set<std::string> names_;
  std::vector<SymbolId> unnamed_;
  std::unordered_map<const Object*, std::string> keras_names_;
  std::unordered_map<std::string, int> stem_uses_;
};

}  // namespace

ModelSummary tabulate(std::span<const LayerUse> networks, const Work& program) {
  return Tabulator().run(networks, program);
}

}  // namespace tsensor
