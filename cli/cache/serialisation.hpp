#pragma once

#include <bit>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "interpreter/syntax/packing.hpp"

/// Plain data as bytes. The compiler finds the fields of a structure, so none can be forgotten, and
/// one of a type that is not plain data fails to compile. A class lists its own in a static
/// `fields`, and a type that is only ever written may specialise `Written`.
namespace tsensor {
namespace serialisation {

struct AnyField {
  template <typename T>
  operator T() const;
};

/// The most values that `T` can be initialised from.
template <typename T, typename... Fields>
constexpr std::size_t field_count() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return field_count<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

#define TSENSOR_TIE_FIELDS(count, ...) \
  if constexpr (kCount == (count)) {   \
    auto& [__VA_ARGS__] = value;       \
    return std::tie(__VA_ARGS__);      \
  }

template <typename T>
auto tied_aggregate(T& value) {
  constexpr std::size_t kCount = field_count<std::remove_const_t<T>>();
  TSENSOR_TIE_FIELDS(1, a)
  TSENSOR_TIE_FIELDS(2, a, b)
  TSENSOR_TIE_FIELDS(3, a, b, c)
  TSENSOR_TIE_FIELDS(4, a, b, c, d)
  TSENSOR_TIE_FIELDS(5, a, b, c, d, e)
  TSENSOR_TIE_FIELDS(6, a, b, c, d, e, f)
  TSENSOR_TIE_FIELDS(7, a, b, c, d, e, f, g)
  TSENSOR_TIE_FIELDS(8, a, b, c, d, e, f, g, h)
  TSENSOR_TIE_FIELDS(9, a, b, c, d, e, f, g, h, i)
  TSENSOR_TIE_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  TSENSOR_TIE_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  TSENSOR_TIE_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  TSENSOR_TIE_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  TSENSOR_TIE_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  TSENSOR_TIE_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  TSENSOR_TIE_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  TSENSOR_TIE_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  TSENSOR_TIE_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  TSENSOR_TIE_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  TSENSOR_TIE_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  TSENSOR_TIE_FIELDS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  TSENSOR_TIE_FIELDS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  TSENSOR_TIE_FIELDS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  TSENSOR_TIE_FIELDS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
}

#undef TSENSOR_TIE_FIELDS

template <typename T, typename Visit>
void each_field(T& value, Visit visit) {
  using Plain = std::remove_const_t<T>;
  const auto visit_all = [&](auto&... fields) { (visit(fields), ...); };
  if constexpr (requires { Plain::fields(value); }) {
    std::apply(visit_all, Plain::fields(value));
  } else if constexpr (requires { std::tuple_size<Plain>::value; }) {
    std::apply(visit_all, value);
  } else {
    static_assert(std::is_aggregate_v<Plain>, "the cache cannot store a field of this type");
    std::apply(visit_all, tied_aggregate(value));
  }
}

template <typename T>
concept Integer = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <typename T>
concept Container = requires(T items) {
  items.clear();
};

}  // namespace serialisation

/// A specialisation has a function `as`, which gives the plain data that stands for a `T`.
template <typename T>
struct Written;

template <typename Number, typename Period>
struct Written<std::chrono::duration<Number, Period>> {
  static Number as(std::chrono::duration<Number, Period> time) { return time.count(); }
};

template <typename T>
void serialise(Packer& out, const T& value) {
  if constexpr (requires { Written<T>::as(value); }) {
    serialise(out, Written<T>::as(value));
  } else if constexpr (serialisation::Integer<T>) {
    out.number(static_cast<std::uint64_t>(value));
  } else if constexpr (std::is_same_v<T, double>) {
    out.number(std::bit_cast<std::uint64_t>(value));
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    out.text(value);
  } else if constexpr (serialisation::Optional<T>) {
    out.number(value.has_value() ? 1 : 0);
    if (value.has_value()) serialise(out, *value);
  } else if constexpr (serialisation::Container<T>) {
    out.number(value.size());
    for (const auto& item : value) serialise(out, item);
  } else {
    serialisation::each_field(value, [&](const auto& field) { serialise(out, field); });
  }
}

template <typename... Values>
std::string serialised(const Values&... values) {
  Packer out;
  (serialise(out, values), ...);
  return std::move(out.bytes);
}

/// Throws std::out_of_range if the bytes end early.
template <typename T>
T deserialise(Unpacker& in) {
  T value{};
  if constexpr (serialisation::Integer<T>) {
    value = static_cast<T>(in.number());
  } else if constexpr (std::is_same_v<T, double>) {
    value = std::bit_cast<double>(in.number());
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = in.text();
  } else if constexpr (serialisation::Optional<T>) {
    if (in.number() != 0) value = deserialise<typename T::value_type>(in);
  } else if constexpr (requires { typename T::mapped_type; }) {
    using Item = std::pair<typename T::key_type, typename T::mapped_type>;
    for (std::size_t left = in.count(); left > 0; --left)
      value.emplace_hint(value.end(), deserialise<Item>(in));
  } else if constexpr (serialisation::Container<T>) {
    for (std::size_t left = in.count(); left > 0; --left)
      value.insert(value.end(), deserialise<typename T::value_type>(in));
  } else {
    serialisation::each_field(
        value, [&]<typename Field>(Field& field) { field = deserialise<Field>(in); });
  }
  return value;
}

}  // namespace tsensor
