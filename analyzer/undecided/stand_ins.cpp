#include "analyzer/undecided/stand_ins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/interpreter.hpp"
#include "interpreter/tensors/networks.hpp"

namespace tsensor {
namespace {

/// For a size that nothing tells. It has the divisors that heads and groups usually ask for.
constexpr std::int64_t kAnySize = 32;
/// Stands for the batch in a sample.
constexpr std::int64_t kBatch = -1;

struct Sample {
  std::vector<std::int64_t> sizes;
  bool is_integer = false;

  bool operator==(const Sample&) const = default;
};

/// The usual inputs of networks, the small ones first, since a large one can often be reshaped to
/// pass for several small ones.
std::vector<Sample> usual_samples(Framework framework) {
  std::vector<Sample> samples = {
      {{kBatch, kAnySize}}, {{kBatch, 16}, true}, {{kBatch, kAnySize, kAnySize}}};
  const bool has_channels_last = framework == Framework::Keras || framework == Framework::Linen;
  for (const auto& [channels, side] :
       {std::pair(1, 28), {3, 32}, {3, 64}, {3, 224}, {3, 128}, {3, 256}, {kAnySize, kAnySize}})
    samples.push_back(has_channels_last ? Sample{{kBatch, side, side, channels}}
                                        : Sample{{kBatch, channels, side, side}});
  // Equinox's layers take one example at a time.
  for (std::size_t i = 0, count = samples.size(); framework == Framework::Jax && i < count; ++i)
    samples.push_back(
        {{samples[i].sizes.begin() + 1, samples[i].sizes.end()}, samples[i].is_integer});
  return samples;
}

/// The usual samples of a fitting rank, with the sizes that are required put in. Never empty.
std::vector<Sample> samples_fitting(const Shape& required, Framework framework) {
  std::vector<Sample> usual = usual_samples(framework);
  usual.push_back({std::vector(static_cast<std::size_t>(required.listed()), kAnySize)});
  if (required.listed() > 1) usual.back().sizes.front() = kBatch;
  std::vector<Sample> fitting;
  for (Sample& sample : usual) {
    const auto rank = std::ssize(sample.sizes);
    if (required.is_open() ? rank < std::max(required.listed(), 1) : rank != required.listed())
      continue;
    for (int back = 1; back <= required.listed(); ++back) {
      std::int64_t& size = sample.sizes[rank - back];
      if (required[-back].is_number() && size != kBatch) size = required[-back].number();
    }
    if (std::ranges::count(fitting, sample) == 0) fitting.push_back(std::move(sample));
  }
  return fitting;
}

bool is_taken_for_tensor(const Shape& required) {
  return !required.is_open() || required.listed() > 0;
}

std::string listed_with(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : separator).append(item);
  return text;
}

std::string zeros_text(const std::string& sizes, bool is_integer, Framework framework) {
  if (framework == Framework::Torch)
    return fmt::format("torch.zeros({}{})", sizes.empty() ? "()" : sizes,
                       is_integer ? ", dtype=torch.long" : "");
  const bool is_jax = framework == Framework::Linen || framework == Framework::Jax;
  return fmt::format("{}.zeros([{}], \"{}\")", is_jax ? "jnp" : "np", sizes,
                     is_integer ? "int32" : "float32");
}

std::string zeros_text(const Sample& sample, Framework framework) {
  std::vector<std::string> sizes;
  sizes.reserve(sample.sizes.size());
  for (const std::int64_t size : sample.sizes)
    sizes.push_back(std::to_string(size == kBatch ? 2 : size));
  return zeros_text(listed_with(sizes, ", "), sample.is_integer, framework);
}

bool must_be_given(const Parameter& parameter) {
  return parameter.default_value == nullptr && parameter.kind != Parameter::Kind::Rest &&
         parameter.kind != Parameter::Kind::RestKeywords;
}

/// What a constructor must be given: the parameters of the user's `__init__`, or else the fields.
std::vector<Parameter> constructor_parameters(const Class& layer) {
  std::vector<Parameter> found;
  const auto* own = layer.lookup(TSENSOR_NAME("__init__"))->as<Function>();
  const auto add_all = [&](const Code& code) {
    if (!code.parameters.empty())
      std::copy_if(code.parameters.begin() + 1, code.parameters.end(), std::back_inserter(found),
                   must_be_given);
  };
  if (own != nullptr && !own->module().is_model) return add_all(own->code), found;
  // A library may have wrapped the constructor.
  for (const Node* statement : layer.code->body->children)
    if (statement->kind == NodeKind::FunctionDef && statement->code->name == "__init__")
      return add_all(*statement->code), found;
  for (const Node* statement : layer.code->body->children)
    if (statement->kind == NodeKind::AnnAssign && statement->children[2] == nullptr)
      found.push_back({.name = (*statement)[0].name, .annotation = &(*statement)[1]});
  return found;
}

/// A class of settings that the checked file has, for a parameter that seems to take one.
std::string settings_class(const Interpreter& in, const Parameter& parameter) {
  const Namespace& globals = in.loaded.main->attributes;
  if (const Node* annotation = parameter.annotation;
      annotation != nullptr && annotation->kind == NodeKind::Variable)
    if (const Value* named = globals.find(annotation->name); named && named->as<Class>() != nullptr)
      return std::string(annotation->name.text());
  if (!is_among(parameter.name.text(), "config cfg conf args params hparams")) return {};
  for (const Namespace::Entry& entry : globals.entries())
    if (const std::string_view name = entry.name.text();
        entry.value.as<Class>() != nullptr && (name.ends_with("Config") || name.ends_with("Args")))
      return std::string(name);
  return {};
}

std::string placeholder_for(Name name) { return fmt::format("<{}>", name.text()); }

std::string setting_for(const Interpreter& in, const Parameter& parameter, bool is_blank) {
  if (parameter.name == "key") return "jax.random.key(0)";
  if (parameter.name == "rngs") return "nnx.Rngs(0)";
  if (const std::string settings = settings_class(in, parameter); !settings.empty())
    return settings + "()";
  return is_blank ? placeholder_for(parameter.name) : std::to_string(kAnySize);
}

std::string argument_text(const Parameter& parameter, const std::string& value, bool is_named) {
  const bool needs_name = parameter.kind == Parameter::Kind::KeywordOnly ||
                          (is_named && parameter.kind == Parameter::Kind::Either);
  return needs_name ? fmt::format("{}={}", parameter.name.text(), value) : value;
}

std::string layer_call(const std::string& layer, const std::string& inputs, Framework framework) {
  if (framework != Framework::Linen) return fmt::format("{}({})", layer, inputs);
  return fmt::format("{}.init(jax.random.key(0){}{})", layer, inputs.empty() ? "" : ", ", inputs);
}

class EntryWriter {
 public:
  EntryWriter(const Interpreter& in, const Loss& uncalled)
      : in_(in), loss_(uncalled), framework_(framework_of(in, uncalled.layer)) {}

  Drafts drafts() const {
    Drafts drafts{.blank = call(std::nullopt)};
    for (std::size_t choice = 0;; ++choice) {
      std::string text = call(choice);
      if (!drafts.complete.empty() && text == drafts.complete.back()) return drafts;
      drafts.complete.push_back(std::move(text));
    }
  }

 private:
  bool is_entry() const {
    return loss_.layer != nullptr &&
           (loss_.code->kind == Code::Kind::Class || loss_.code->name == entry_name(*loss_.layer));
  }

  /// With the sample of that number for each tensor, or the last; with blanks if there is none.
  std::string inputs(std::optional<std::size_t> choice) const {
    const std::vector<Parameter>& parameters = loss_.code->parameters;
    std::vector<std::string> given;
    for (std::size_t i = loss_.layer != nullptr ? 1 : 0; i < parameters.size(); ++i) {
      if (!must_be_given(parameters[i])) continue;
      const Shape required = i < loss_.required.size() ? loss_.required[i] : Shape::unknown();
      const bool is_tensor =
          is_taken_for_tensor(required) || (is_entry() && parameters[i].name != "key");
      const std::vector<Sample> samples = samples_fitting(required, framework_);
      std::string value = setting_for(in_, parameters[i], !choice);
      if (is_tensor && choice)
        value = zeros_text(samples[std::min(*choice, samples.size() - 1)], framework_);
      if (is_tensor && !choice)
        value =
            zeros_text(fmt::format("<sizes of {}>", parameters[i].name.text()), false, framework_);
      given.push_back(argument_text(parameters[i], value, false));
    }
    return listed_with(given, ", ");
  }

  std::string call(std::optional<std::size_t> choice) const {
    if (loss_.layer == nullptr)
      return fmt::format("{}({})", loss_.code->name.text(), inputs(choice));
    std::vector<std::string> settings;
    for (const Parameter& parameter : constructor_parameters(*loss_.layer))
      settings.push_back(argument_text(parameter, setting_for(in_, parameter, !choice), true));
    std::string layer =
        fmt::format("{}({})", loss_.layer->name.text(), listed_with(settings, ", "));
    if (loss_.code->kind == Code::Kind::Class) return layer;
    if (is_entry()) return layer_call(layer, inputs(choice), framework_);
    return fmt::format("{}.{}({})", layer, loss_.code->name.text(), inputs(choice));
  }

  const Interpreter& in_;
  const Loss& loss_;
  Framework framework_;
};

std::string_view tensor_type_of(Framework framework) {
  if (framework == Framework::Torch) return "torch.Tensor";
  return framework == Framework::Linen || framework == Framework::Jax ? "jax.Array" : "np.ndarray";
}

bool imports_name(const SourceFile& file, std::string_view name) {
  bool found = false;
  visit_statements(*file.top().body, [&](const Node& statement) {
    const bool is_import =
        statement.kind == NodeKind::Import || statement.kind == NodeKind::ImportFrom;
    found = found || (is_import && statement[0].name.text() == name);
  });
  return found;
}

}  // namespace

Framework framework_of(const Interpreter& in, const Class* layer) {
  for (std::size_t i = 0; layer != nullptr && i <= layer->ancestors.size(); ++i) {
    const Class& base = layer->in_order(i);
    const auto* body = base.frame.as<Frame>();
    if (body == nullptr || base.attributes.find(TSENSOR_NAME("__entry__")) == nullptr) continue;
    const std::string& module = body->module->name;
    if (module.starts_with("torch")) return Framework::Torch;
    if (module.starts_with("keras")) return Framework::Keras;
    return module.starts_with("flax.linen") ? Framework::Linen : Framework::Jax;
  }
  const auto imports = [&](Library library) {
    return (in.loaded.main->imported_libraries >> static_cast<unsigned>(library) & 1U) != 0;
  };
  if (imports(Library::Torch)) return Framework::Torch;
  return imports(Library::Jax) ? Framework::Jax : Framework::NumPy;
}

std::optional<Drafts> entries_for(const Interpreter& in, const Loss& uncalled) {
  const Code* named = uncalled.layer != nullptr ? uncalled.layer->code : uncalled.code;
  const auto defines = [named](const Node* statement) { return statement->code == named; };
  if (std::ranges::none_of(in.loaded.main_source->top().body->children, defines))
    return std::nullopt;
  return EntryWriter(in, uncalled).drafts();
}

Drafts calls_of_layer(const std::string& name, const Shape& required, Framework framework) {
  Drafts drafts{.blank = layer_call(name, zeros_text("<sizes>", false, framework), framework)};
  for (const Sample& sample : samples_fitting(required, framework))
    drafts.complete.push_back(layer_call(name, zeros_text(sample, framework), framework));
  return drafts;
}

Drafts annotations_for(const Shape& required, Framework framework) {
  const auto annotation = [framework](bool is_integer, const std::vector<std::string>& sizes) {
    return fmt::format("{}[{}, \"{}\"]", is_integer ? "Int" : "Float", tensor_type_of(framework),
                       listed_with(sizes, " "));
  };
  Drafts drafts;
  for (const Sample& sample : samples_fitting(required, framework)) {
    std::vector<std::string> sizes;
    sizes.reserve(sample.sizes.size());
    for (const std::int64_t size : sample.sizes)
      sizes.push_back(size == kBatch ? "B" : std::to_string(size));
    drafts.complete.push_back(annotation(sample.is_integer, sizes));
  }
  // Names claim nothing but the rank.
  std::vector<std::string> names;
  if (required.is_open() && required.listed() < 2) names.emplace_back("B");
  for (const Size size : required.sizes)
    names.push_back(size.is_number() ? std::to_string(size.number())
                    : names.empty()  ? "B"
                                     : fmt::format("D{}", names.size()));
  if (!is_taken_for_tensor(required)) names.emplace_back("D");
  drafts.blank = annotation(false, names);
  return drafts;
}

std::string Declaration::text(const std::string& annotation) const {
  const std::string family = annotation.substr(0, annotation.find('['));
  const bool lacks_family =
      function_of(statement) == nullptr && !imports_name(*statement.file, family);
  return fmt::format("{}{}{}: {} = {}",
                     lacks_family ? fmt::format("from jaxtyping import {}; ", family) : "", imports,
                     variable, annotation, variable);
}

Replacement Declaration::edit(const std::string& annotation) const {
  const std::uint32_t start = statement.node->span.begin;
  return {statement.file->path(), {start, start}, text(annotation) + "\n" + indent};
}

std::optional<Declaration> declaration_before(Place use, Framework framework) {
  while (use.node != nullptr && use.node->kind == NodeKind::Call &&
         (*use.node)[0].kind == NodeKind::Attribute &&
         is_among(called_name(*use.node), "to cuda cpu float half double long contiguous astype"))
    use.node = &(*use.node)[0][0];
  if (use.node == nullptr || use.node->kind != NodeKind::Variable) return std::nullopt;
  // Assigning to a variable of an outer scope would make a new one, which has no value.
  const Binding binding = use.node->binding;
  if (function_of(use) != nullptr && (binding.slot == Binding::kGlobal || binding.depth != 0))
    return std::nullopt;
  const Place statement = statement_of(use);
  const NodePath path = path_to(use);
  // The variable of a lambda or a comprehension does not exist before its statement.
  if (std::any_of(std::ranges::find(path, statement.node), path.end(),
                  [](const Node* node) { return node->code != nullptr; }))
    return std::nullopt;
  const std::string_view before = statement.file->text_of({0, statement.node->span.begin});
  const std::string_view indent = before.substr(before.rfind('\n') + 1);
  if (indent.find_first_not_of(" \t") != std::string_view::npos ||
      statement.text().starts_with("elif"))
    return std::nullopt;
  const std::string_view type = tensor_type_of(framework);
  const std::string_view package = type.substr(0, type.find('.'));
  const bool lacks_package = function_of(use) == nullptr && !imports_name(*use.file, package);
  return Declaration{
      statement, std::string(use.text()), std::string(indent),
      lacks_package ? fmt::format("import {}; ", package == "np" ? "numpy as np" : package) : ""};
}

}  // namespace tsensor
