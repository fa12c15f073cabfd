// `str` and `repr` of any value.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "interpreter/modules/modules.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/object_model.hpp"
#include "runtime/printing.hpp"

namespace tsensor::builtins {
namespace {

constexpr std::size_t kMaxRenderedNesting = 200;

std::string quoted(const Str& text) {
  const bool has_single = text.text.find('\'') != std::string::npos;
  const char quote = has_single && text.text.find('"') == std::string::npos ? '"' : '\'';
  std::string result = std::string(text.is_bytes ? "b" : "") + quote;
  for (const char c : text.text) {
    const auto byte = static_cast<std::uint8_t>(c);
    constexpr std::string_view kDigits = "0123456789abcdef";
    if (const auto named = std::string_view("\n\r\t").find(c); named != std::string_view::npos)
      result += {'\\', "nrt"[named]};
    else if (c == quote || c == '\\')
      result += {'\\', c};
    else if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && text.is_bytes))
      result += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    else
      result += c;
  }
  return result + quote;
}

std::string complex_repr(std::complex<double> number) {
  const auto part = [](double value) {
    const std::string text = real_repr(value);
    return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
  };
  std::string imaginary = part(number.imag()) + "j";
  if (number.real() == 0 && !std::signbit(number.real())) return imaginary;
  return "(" + part(number.real()) + (imaginary[0] == '-' ? "" : "+") + imaginary + ")";
}

std::string dtype_text(const Value& value, bool as_repr) {
  const std::string name(name_of(value.dtype()));
  if (value.dtype_library() == Library::Torch) return "torch." + name;
  if (value.dtype_library() == Library::TensorFlow)
    return as_repr ? "tf." + name : "<dtype: '" + name + "'>";
  return as_repr ? "dtype('" + name + "')" : name;
}

/// What the program has asked of `np.set_printoptions`, unless that is unknown or not modelled.
std::optional<PrintOptions> print_options(Interpreter& in) {
  const Value setting = model_global(in, array_module(in, Library::NumPy), Name("_print_options"));
  const auto* options = setting.as<Dict>();
  if (options == nullptr || options->is_open()) return std::nullopt;
  std::vector<std::int64_t> numbers;
  for (const Dict::Entry& entry : options->entries()) {
    const std::optional<std::int64_t> number = entry.value.known_integer();
    if (!number || *number < 0) return std::nullopt;
    numbers.push_back(*number);
  }
  if (numbers.size() != 5) return std::nullopt;
  return PrintOptions{numbers[0], numbers[1], numbers[2], numbers[3], numbers[4] != 0};
}

class Renderer {
 public:
  explicit Renderer(Interpreter& in) : in_(in) {}

  Rendered run(const Value& value, bool as_repr) {
    render(value, as_repr);
    return std::move(out_);
  }

 private:
  void put(std::string_view text) { out_.text += text; }
  void guess(std::string_view text) {
    put(text);
    out_.is_exact = false;
  }

  void render(const Value& value, bool as_repr = true) {
    switch (value.tag()) {
      case Value::Tag::None:
        return put("None");
      case Value::Tag::Ellipsis:
        return put("Ellipsis");
      case Value::Tag::NotImplemented:
        return put("NotImplemented");
      case Value::Tag::Bool: {
        const Truth truth = decide(value.size());
        return truth == Truth::Unknown ? guess("?") : put(truth == Truth::Yes ? "True" : "False");
      }
      case Value::Tag::Int: {
        const Size size = value.size().resolved();
        return size.is_number() ? put(size.to_string()) : guess(size.to_string());
      }
      case Value::Tag::Float:
        return put(real_repr(value.real()));
      case Value::Tag::DType:
        return put(dtype_text(value, as_repr));
      case Value::Tag::Object:
        break;
      default:
        return guess("?");
    }
    if (const auto* text = value.as<Str>())
      return put(as_repr || text->is_bytes ? quoted(*text) : text->text);
    if (std::ranges::count(open_, value.object()) > 0)
      return put(value.as<Dict>() != nullptr ? "{...}" : "[...]");
    if (open_.size() > kMaxRenderedNesting || !can_grow()) return guess("...");
    open_.push_back(value.object());
    render_object(value, as_repr);
    open_.pop_back();
  }

  /// Shared parts can make the text exponentially longer than the value.
  bool can_grow() {
    if (!is_full_ && out_.text.size() > paid_) {
      paid_ = out_.text.size() * 2;
      is_full_ = !afford(in_, static_cast<std::int64_t>(paid_));
    }
    return !is_full_;
  }

  void render_items(std::string_view before, const Values& items, bool is_open,
                    std::string_view after) {
    put(before);
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i > 0) put(", ");
      render(Value(items[i]));
    }
    if (is_open) guess(items.empty() ? "..." : ", ...");
    put(after);
  }

  void render_tuple(const Tuple& tuple) {
    // A model's messages write shapes the same way for every library.
    const bool in_model = in_.activation != nullptr && in_.activation->is_model;
    if (tuple.shape_of == Library::Torch && !in_model)
      return render_items("torch.Size([", tuple.items, false, "])");
    render_items("(", tuple.items, false, tuple.items.size() == 1 ? ",)" : ")");
  }

  void render_dict(const Dict& dict) {
    if (dict.flavor() != Dict::Flavor::Dict) {
      const bool is_frozen = dict.flavor() == Dict::Flavor::FrozenSet;
      if (dict.entries().empty() && !dict.is_open())
        return put(is_frozen ? "frozenset()" : "set()");
      return render_items(is_frozen ? "frozenset({" : "{", keys_of(dict)->items, dict.is_open(),
                          is_frozen ? "})" : "}");
    }
    put("{");
    for (std::size_t i = 0; i < dict.entries().size(); ++i) {
      const Dict::Entry entry = dict.entries()[i];
      if (i > 0) put(", ");
      render(entry.key);
      put(": ");
      render(entry.value);
    }
    if (dict.is_open()) guess(dict.entries().empty() ? "..." : ", ...");
    put("}");
  }

  bool render_by_method(const Value& object, Name method) {
    const std::optional<Value> result = call_special(in_, object, method);
    if (result) render(unwrapped(*result).as<Str>() ? unwrapped(*result) : Value::unknown(), false);
    return result.has_value();
  }

  void render_instance(const Value& value, bool as_repr) {
    const Instance& instance = *value.as<Instance>();
    if (!as_repr && render_by_method(value, TSENSOR_NAME("__str__"))) return;
    if (!as_repr && instance.payload.as<Str>() != nullptr) return render(instance.payload, false);
    if (render_by_method(value, TSENSOR_NAME("__repr__"))) return;
    if (instance.payload.is_bound()) return render(unwrapped(value), as_repr);
    guess("<" + type_name(in_, value) + " object>");
  }

  void render_class(const Value& value, bool as_repr) {
    const Class& type = *value.as<Class>();
    if (!as_repr && render_by_method(value, TSENSOR_NAME("__str__"))) return;
    if (render_by_method(value, TSENSOR_NAME("__repr__"))) return;
    const auto* body = type.frame.as<Frame>();
    const std::string module = body != nullptr ? body->module->name : "builtins";
    const std::string text =
        fmt::format("<class '{}{}'>", module == "builtins" ? "" : module + ".",
                    qualified_name(type.name, body != nullptr ? body->parent.get() : nullptr));
    // A library defines a class in some private module.
    const bool is_exact = type.is_builtin || (body != nullptr && !type.has_unknown_base &&
                                              (!type.is_model || module == "builtins"));
    is_exact ? put(text) : guess(text);
  }

  void render_object(const Value& value, bool as_repr) {
    if (const auto* tuple = value.as<Tuple>()) return render_tuple(*tuple);
    if (const auto* list = value.as<List>())
      return render_items("[", list->items, list->is_open(), "]");
    if (const auto* dict = value.as<Dict>()) return render_dict(*dict);
    if (value.as<Instance>() != nullptr) return render_instance(value, as_repr);
    if (const auto* complex = value.as<Complex>()) return put(complex_repr(complex->number));
    if (const auto* shape = value.as<OpenShape>())
      return guess(in_.activation != nullptr && wants_output(in_)
                       ? "?"
                       : shape->shape.resolved().to_string());
    if (const auto* slice = value.as<Slice>())
      return render_items("slice(", {slice->start, slice->stop, slice->step}, false, ")");
    if (const auto* range = value.as<Range>()) {
      Values bounds{Value::integer(range->start), Value::integer(range->stop)};
      if (!range->step.is(1)) bounds.push_back(Value::integer(range->step));
      return render_items("range(", bounds, false, ")");
    }
    if (const Tensor* tensor = tensor_of(value)) {
      const std::optional<PrintOptions> chosen = print_options(in_);
      const PrintOptions options = chosen.value_or(PrintOptions{});
      const std::string text =
          as_repr ? tsensor::to_repr(*tensor, options) : tsensor::to_str(*tensor, options);
      const bool is_exact = chosen && tensor->has_data() && tensor->library == Library::NumPy;
      return is_exact ? put(text) : guess(text);
    }
    if (value.as<Class>() != nullptr) return render_class(value, as_repr);
    if (const auto* module = value.as<Module>()) return guess("<module '" + module->name + "'>");
    guess("<" + type_name(in_, value) + ">");
  }

  Interpreter& in_;
  Rendered out_;
  std::vector<const Object*> open_;
  std::size_t paid_ = 4096;
  bool is_full_ = false;
};

}  // namespace

std::string real_repr(double number) {
  if (std::isnan(number)) return "nan";
  const double size = std::abs(number);
  const bool is_plain = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 48> buffer{};
  char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                            is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr;
  const std::string text(buffer.data(), end);
  return is_plain && text.find('.') == std::string::npos ? text + ".0" : text;
}

Rendered to_str(Interpreter& in, const Value& value) { return Renderer(in).run(value, false); }
Rendered to_repr(Interpreter& in, const Value& value) { return Renderer(in).run(value, true); }

Value text_value(Interpreter& in, Rendered rendered) {
  if (!rendered.is_exact && !wants_output(in)) return unknown_text();
  return Value::string(std::move(rendered.text));
}

}  // namespace tsensor::builtins
