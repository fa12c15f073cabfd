#pragma once

#include <string>
#include <string_view>

#include "interpreter/interpreter.hpp"

/// What can be done with an Unknown.
namespace tsensor {

/// The answer to `question` about an Unknown: a symbol that is made once, by `fresh`.
Size facet(Interpreter& in, const Value& unknown, std::string question,
           Size (*fresh)() = Size::unknown_flag);
/// Those that the Unknown with this symbol has so far. Adding any moves them.
std::span<const UnknownFacts::Facet> facets_of(const Interpreter& in, Size unknown);
void add_facet(Interpreter& in, Size unknown, UnknownFacts::Facet facet);
/// A new Unknown whose truth is `condition`, as a comparison with an Unknown gives.
Value with_truth(Interpreter& in, Size condition);
/// An Unknown taken for a tensor. Its shape is the same each time, so what is learned of it stays.
Value as_tensor(Interpreter& in, const Value& unknown, Library library);
Value unknown_attribute(Interpreter& in, const Value& unknown, Name name);
/// `value` is Unbound for a deletion.
void store_unknown_attribute(Interpreter& in, const Value& unknown, Name name, const Value& value);
Value unknown_item(Interpreter& in, const Value& unknown, const Value& index);
/// What `unknown.name(...)` calls: a tensor's method, if the name and the file suggest one.
Value unknown_method(Activation& act, const Value& unknown, Name name);
/// Gives up what a method that is not modelled may have changed in its receiver.
void forget_receiver(Interpreter& in, const Value& receiver, Name method);
Value call_unknown(Interpreter& in, const Value& function, const Arguments& arguments,
                   Reach reach = Reach::Rebuilt);

// unknown_names.cpp

/// A new Unknown for what a module that is not modelled has under the dotted name.
Value named_unknown(Interpreter& in, std::string dotted);
/// Empty unless `value` is such an Unknown.
std::string_view name_of_unknown(const Interpreter& in, const Value& value);
/// An Unknown for a part or a result of `whole`, named by `step` if `whole` has a name.
Value derived_unknown(Interpreter& in, const Value& whole, std::string_view step);
/// Whether all below this dotted name is known to leave its arguments as they are.
bool only_reads(std::string_view dotted);
/// Whether calling `callee` is known to leave its arguments as they are.
bool is_harmless(const Interpreter& in, const Value& callee);
/// Whether `decorator` is one that marks a test as skipped, or as expected to fail.
bool excuses_failure(const Interpreter& in, const Value& decorator);

}  // namespace tsensor
