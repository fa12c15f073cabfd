#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "interpreter/memo/fingerprint.hpp"

namespace tsensor {

/// The counters that a call moves.
struct Tallies {
  static Tallies of(const Interpreter& in);
  Tallies since(const Tallies& start) const;
  void add_to(Interpreter& in) const;

  std::int64_t steps = 0;
  /// What work on layers and known shapes has added to the limit.
  std::int64_t granted_steps = 0;
  std::int64_t telling_operations = 0;
  std::uint64_t shape_digest = 0;
  Counts counts;
};

/// What a call without effects gave, kept in a form that serves any call with its fingerprint.
class Outcome {
 public:
  /// How things stood when the call began.
  struct Start {
    std::uint64_t time = 0;
    std::int64_t serial = 0;
    Assumptions assumptions;
  };

  /// Null if the result cannot be made again. Otherwise the path forgets what it has assumed of
  /// symbols that ended with the call, as it would after `recall`.
  static std::unique_ptr<Outcome> keep(Interpreter& in, Fingerprint& seen, const Start& start,
                                       const Value& result, const Tallies& tallies);
  Value recall(Interpreter& in, const Fingerprint& seen) const;
  std::size_t objects() const { return objects_; }

  Tallies tallies;
  /// What the call did to the expression that made it.
  Site site;

 private:
  /// Keeps what the call has learnt of the symbols that outlast it. False if one of those is
  /// neither in the fingerprint nor a plain new one.
  bool keep_facts(const Interpreter& in, const Fingerprint& seen, const Start& start);

  /// A copy that nothing else can reach, but for the things that the call was given.
  Value result_;
  std::size_t objects_ = 0;
  /// The positions of those things, by their addresses.
  FlatMap<const void*, std::uint32_t> given_;
  std::vector<SymbolId> given_symbols_;
  std::vector<SymbolId> own_symbols_;
  std::vector<Fact> facts_;
  std::vector<std::pair<SymbolId, UnknownFacts::Facet>> facets_;
  std::vector<std::shared_ptr<const Tensor>> inputs_;
  Place place_;
  Values named_;
};

}  // namespace tsensor
