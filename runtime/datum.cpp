#include "runtime/datum.hpp"

namespace tsensor {

Datum::Datum(Tensor value)
    : kind(Kind::Tensor), tensor(std::make_shared<const Tensor>(std::move(value))) {}

Datum::Datum(Truth value)
    : kind(Kind::Bool),
      integer(value == Truth::Unknown ? Size::unknown_flag() : Size(value == Truth::Yes ? 1 : 0)) {}

Datum::Datum(const Tensors& values) : kind(Kind::Tuple), items(values.begin(), values.end()) {}

Datum::Datum(const Shape& shape) : kind(shape.is_open() ? Kind::OpenShape : Kind::Tuple) {
  if (shape.is_open()) {
    tensor = std::make_shared<const Tensor>(Tensor{.shape = shape});
  } else {
    items.assign(shape.sizes.begin(), shape.sizes.end());
  }
}

Datum::Datum(const Datum&) = default;
Datum::Datum(Datum&&) noexcept = default;
Datum& Datum::operator=(const Datum&) = default;
Datum& Datum::operator=(Datum&&) noexcept = default;
Datum::~Datum() = default;

Datum Datum::unknown() { return of_kind(Kind::Unknown); }

Datum Datum::of_kind(Kind kind) {
  Datum datum;
  datum.kind = kind;
  if (kind == Kind::Unknown) datum.integer = Size::unknown_integer();
  return datum;
}

Datum Datum::real(double value) {
  Datum datum = of_kind(Kind::Float);
  datum.number = value;
  return datum;
}

Datum Datum::string(std::string value) {
  Datum datum = of_kind(Kind::Text);
  datum.text = std::move(value);
  return datum;
}

Datum Datum::tuple(std::vector<Datum> items) {
  Datum datum = of_kind(Kind::Tuple);
  datum.items = std::move(items);
  return datum;
}

Datum Datum::list(std::vector<Datum> items) {
  Datum datum = tuple(std::move(items));
  datum.kind = Kind::List;
  return datum;
}

Datum Datum::slice(Datum start, Datum stop, Datum step) {
  Datum datum = tuple({std::move(start), std::move(stop), std::move(step)});
  datum.kind = Kind::Slice;
  return datum;
}

std::string Datum::type_name() const {
  switch (kind) {
    case Kind::Unknown:
      return "unknown";
    case Kind::None:
      return "None";
    case Kind::Ellipsis:
      return "ellipsis";
    case Kind::Bool:
      return "bool";
    case Kind::Int:
      return "int";
    case Kind::Float:
    case Kind::UnknownFloat:
      return "float";
    case Kind::Complex:
      return "complex";
    case Kind::Text:
      return "str";
    case Kind::DType:
      return "dtype";
    case Kind::Tensor:
      return tensor->library == Library::NumPy ? "numpy.ndarray" : "tensor";
    case Kind::List:
      return "list";
    case Kind::Tuple:
    case Kind::OpenShape:
      return "tuple";
    case Kind::Slice:
      return "slice";
    case Kind::Other:
      break;
  }
  return text;
}

}  // namespace tsensor
