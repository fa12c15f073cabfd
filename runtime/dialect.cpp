#include "runtime/dialect.hpp"

#include <cstddef>

namespace tsensor {
namespace {

constexpr KeywordAlias kTorchAliases[] = {
    {"axis", "dim"}, {"keepdims", "keepdim"}, {"x", "input"},
    {"a", "input"},  {"x1", "input"},         {"x2", "other"},
};

/// In the order of `Library`.
constexpr Dialect kDialects[] = {
    {.library = Library::NumPy,
     .array_module = "numpy",
     .method_module = "numpy._methods",
     .promotion = Dialect::Promotion::NumPy,
     .default_float = DType::Float64,
     .default_int = DType::Int64,
     .converts_lists = true,
     .is_mutable = true},
    {.library = Library::Torch,
     .array_module = "torch",
     .method_module = "torch._methods",
     .promotion = Dialect::Promotion::Torch,
     .default_float = DType::Float32,
     .default_int = DType::Int64,
     .is_mutable = true,
     .products_need_same_dtype = true,
     .scalars_have_an_axis = true,
     .functions_are_methods = true,
     .aliases = kTorchAliases},
    {.library = Library::Jax,
     .array_module = "jax.numpy",
     .method_module = "jax.numpy._methods",
     .promotion = Dialect::Promotion::Jax,
     .default_float = DType::Float32,
     .default_int = DType::Int32,
     .clamps_indices = true},
    {.library = Library::TensorFlow,
     .array_module = "tensorflow",
     .method_module = "tensorflow._methods",
     .promotion = Dialect::Promotion::ExactMatch,
     .default_float = DType::Float32,
     .default_int = DType::Int32,
     .converts_lists = true,
     .products_need_same_dtype = true},
    {.library = Library::Mil,
     .array_module = "coremltools.converters.mil",
     .method_module = "coremltools.converters.mil._methods",
     .promotion = Dialect::Promotion::ExactMatch,
     .default_float = DType::Float32,
     .default_int = DType::Int32,
     .converts_lists = true,
     .products_need_same_dtype = true},
};

constexpr std::string_view kValue = "ValueError";
constexpr std::string_view kType = "TypeError";
constexpr std::string_view kIndex = "IndexError";
constexpr std::string_view kRuntime = "RuntimeError";
constexpr std::string_view kAssertion = "AssertionError";
constexpr std::string_view kInvalid = "InvalidArgumentError";

/// One exception class for each `Library`.
using Exceptions = std::string_view[std::size(kDialects)];

constexpr Exceptions kUsualExceptions = {kValue, kRuntime, kValue, kInvalid, kValue};

constexpr struct {
  Fault fault;
  Exceptions exceptions;
} kOtherExceptions[] = {
    {Fault::InnerSizeMismatch, {kValue, kRuntime, kType, kInvalid, kValue}},
    {Fault::SizeMismatch, {kValue, kRuntime, kType, kInvalid, kValue}},
    {Fault::AxisOutOfRange, {"AxisError", kIndex, kValue, kInvalid, kValue}},
    {Fault::IndexOutOfRange, {kIndex, kIndex, kIndex, kInvalid, kIndex}},
    {Fault::InvalidIndex, {kIndex, kIndex, kIndex, kInvalid, kIndex}},
    {Fault::ReshapeMismatch, {kValue, kRuntime, kType, kInvalid, kValue}},
    {Fault::RaggedLiteral, {kValue, kValue, kValue, kValue, kValue}},
    {Fault::DtypeMismatch, {kType, kRuntime, kType, kInvalid, kValue}},
    {Fault::InvalidType, {kType, kType, kType, kType, kValue}},
    {Fault::AmbiguousTruth, {kValue, kRuntime, kValue, kValue, kValue}},
    {Fault::SingularMatrix, {"LinAlgError", kRuntime, kValue, kInvalid, kValue}},
    {Fault::AssertionFailed, {kAssertion, kAssertion, kAssertion, kInvalid, kAssertion}},
    {Fault::UnpackMismatch, {kValue, kValue, kValue, kValue, kValue}},
    {Fault::ContractViolation, {kType, kType, kType, kType, kType}},
};

}  // namespace

std::string_view Dialect::exception_for(Fault fault) const {
  const auto column = static_cast<std::size_t>(library);
  for (const auto& row : kOtherExceptions)
    if (row.fault == fault) return row.exceptions[column];
  return kUsualExceptions[column];
}

const Dialect& dialect_of(Library library) { return kDialects[static_cast<std::size_t>(library)]; }

}  // namespace tsensor
