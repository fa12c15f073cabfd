#include "interpreter/tensors/networks.hpp"

#include <algorithm>

#include "interpreter/python/unknowns.hpp"
#include "interpreter/tensors/contracts.hpp"

namespace tsensor {
namespace {

/// A class that only has `forward` and `__call__` belongs to no library.
bool is_of_a_framework(const Class& type) {
  return type.lookup(TSENSOR_NAME("__entry__")) != nullptr ||
         (type.has_unknown_base && !entry_name(type).empty());
}

const Instance* layer_in(const Value& value) {
  const auto* instance = value.as<Instance>();
  return instance != nullptr && is_of_a_framework(*instance->type) ? instance : nullptr;
}

/// One of PyTorch's without layers or weights is a loss or an activation. The other libraries'
/// may make theirs as they run.
bool may_have_weights(const Instance& layer) {
  if (entry_name(*layer.type) != "forward" || layer.type->has_unknown_base) return true;
  return std::ranges::any_of(layer.attributes.entries(), [](const Namespace::Entry& entry) {
    const auto* weight = entry.value.as<TensorObject>();
    return layer_in(entry.value) != nullptr || (weight != nullptr && weight->type) ||
           entry.value.has_alternatives();
  });
}

Place place_of_class(const Class& type) { return {type.code->file, type.code->body}; }

/// The first of `values` that may be a tensor, or that is in a container among them.
const Value* first_input(std::span<const Value> values, int depth = 0) {
  constexpr int kDeepestInput = 3;
  constexpr std::size_t kMostInputs = 16;
  if (depth > kDeepestInput) return nullptr;
  for (const Value& each : values.first(std::min(values.size(), kMostInputs))) {
    const Value& value = unwrapped(each);
    const Value* found = nullptr;
    const auto search = [&](std::span<const Value> parts) {
      if (found == nullptr) found = first_input(parts, depth + 1);
    };
    if (value.has_alternatives()) {
      for (const Alternative& other : every_alternative(value)) search({&other.value, 1});
    } else if (tensor_of(value) != nullptr || value.is_unknown(Value::Sort::Any) ||
               value.is_failed()) {
      found = &value;
    } else if (const auto* tuple = value.as<Tuple>()) {
      search(tuple->items);
    } else if (const auto* list = value.as<List>()) {
      search(list->items);
      search({&list->rest, 1});
    } else if (const auto* dict = value.as<Dict>()) {
      for (const Dict::Entry& entry : dict->entries()) search({&entry.value, 1});
    }
    if (found != nullptr) return found;
  }
  return nullptr;
}

/// The batch may have any size, and so may one other axis where that is a length: of token ids, or
/// beside the channels. What follows a reported failure needs no second mention.
bool is_known_input(const Value& input) {
  const Tensor* tensor = tensor_of(input);
  if (tensor == nullptr) return input.is_failed();
  const Shape& shape = tensor->shape;
  if (shape.is_open()) return false;
  int unknown = 0;
  for (int axis = shape.listed() > 1 ? 1 : 0; axis < shape.listed(); ++axis)
    unknown += shape[axis].is_spelled() ? 0 : 1;
  const bool has_length = shape.listed() > 2 || kind_of(tensor->dtype) == DTypeKind::Signed;
  return unknown <= (has_length ? 1 : 0);
}

/// The argument of the user's running call that is `input`, or else the first that may have become
/// it.
Place argument_behind(const Interpreter& in, const Value& input) {
  if (in.site == nullptr || in.site->place.node->kind != NodeKind::Call) return {};
  const Node* found = nullptr;
  for (const Operand& operand : in.site->operands) {
    if (operand.value.identical(input)) return {in.site->place.file, operand.node};
    if (found == nullptr && first_input({&operand.value, 1}) == &operand.value &&
        !is_known_input(operand.value))
      found = operand.node;
  }
  return {in.site->place.file, found};
}

Value note_connected(Interpreter& in, Arguments& arguments) {
  LayerRun::note_connected(in, arguments[0], arguments[1]);
  return Value::none();
}

constexpr NativeFunction kNetworkIntrinsics[] = {{"note_connected", note_connected}};
const NativeFamily kNetworkIntrinsicsFamily("op", kNetworkIntrinsics);

}  // namespace

Name entry_name(const Class& type) {
  if (const Value* named = type.lookup(TSENSOR_NAME("__entry__"));
      named != nullptr && named->as<Str>() != nullptr)
    return Name(named->as<Str>()->text);
  const Name forward = TSENSOR_NAME("forward");
  const bool is_callable =
      type.has_unknown_base || type.lookup(TSENSOR_NAME("__call__")) != nullptr;
  return is_callable && type.lookup(forward) != nullptr ? forward : Name();
}

Shape learned_shape(Interpreter& in, const Value& value) {
  const Value tensor = value.is_unknown() ? as_tensor(in, value, Library::NumPy) : value;
  return tensor_of(tensor) != nullptr ? tensor_of(tensor)->shape.resolved() : Shape::unknown();
}

bool NetworkLog::is_users(const Class& type) {
  const auto* body = type.frame.as<Frame>();
  return body != nullptr && type.code != nullptr && !body->module->is_model &&
         !body->module->is_installed;
}

void NetworkLog::note_built(Interpreter& in, const Instance& object) {
  const Class& type = *object.type;
  if (in.muted > 0 || object.built_at.node == nullptr ||
      (type.is_model ? type.lookup(TSENSOR_NAME("__network__")) == nullptr
                     : !is_of_a_framework(type)))
    return;
  const Instance* owner = nullptr;
  for (const Activation* act = in.activation; act != nullptr && owner == nullptr; act = act->caller)
    if (!act->frame->code.parameters.empty() && act->frame->slots[0].as<Instance>() != &object)
      owner = layer_in(act->frame->slots[0]);
  const bool is_own = is_users(type);
  for (const Ref<Class>& base : type.ancestors)
    if (is_users(*base)) record_at(place_of_class(*base)).is_part = true;
  const Place place = is_own ? place_of_class(type) : object.built_at;
  if (owner != nullptr) {
    if (is_own && owner->type.get() != &type) record_at(place).is_part = true;
  } else if ((type.is_model || may_have_weights(object)) && listed_.insert(place.node).second) {
    networks_.push_back({object.type, place, object.built_at.node->kind != NodeKind::Block});
  }
}

bool NetworkLog::awaits(const Instance& layer) const {
  if (!listed_.contains(layer.built_at.node)) return false;
  const auto found = records_.find(layer.built_at.node);
  return found == records_.end() || !found->second.has_run;
}

std::vector<NetworkLog::Network> NetworkLog::unchecked() const {
  // What is built last is made of what was built before.
  std::vector<Network> found(networks_.rbegin(), networks_.rend());
  std::erase_if(found, [this](const Network& each) { return is_covered(each); });
  return found;
}

std::vector<Place> NetworkLog::covered() const {
  std::unordered_set<const Node*> blind;
  for (const Network& network : unchecked()) blind.insert(network.place.node);
  std::vector<Place> places;
  for (const auto& [node, record] : records_) {
    const bool may_be_listed = node->kind == NodeKind::Block || listed_.contains(node);
    if (may_be_listed && (record.has_run || record.is_part) && !blind.contains(node))
      places.push_back(record.place);
  }
  return places;
}

const NetworkLog::BlindCall* NetworkLog::blind_call_of(const Network& network) const {
  const auto found = records_.find(network.place.node);
  return found != records_.end() && found->second.blind.loss != 0 ? &found->second.blind : nullptr;
}

NetworkLog::Record& NetworkLog::record_at(Place place) {
  return records_.try_emplace(place.node, Record{place}).first->second;
}

std::vector<NetworkLog::Record*> NetworkLog::records_of(const Instance& layer) {
  std::vector<Record*> found;
  if (is_users(*layer.type)) {
    found.push_back(&record_at(place_of_class(*layer.type)));
    for (const Ref<Class>& base : layer.type->ancestors)
      if (is_users(*base)) found.push_back(&record_at(place_of_class(*base)));
  }
  const Place built = layer.built_at;
  if (built.node == nullptr) return found;
  // The layers of an installed network were all built at the user's one call.
  if (found.empty() && listed_.contains(built.node) &&
      (running_.empty() || running_.back()->built_at.node != built.node))
    found.push_back(&record_at(built));
  if (!running_.empty()) return found;
  for (const Network& network : networks_) {
    const Span body = network.place.node->span;
    if (network.place.file == built.file && is_users(*network.type) &&
        body.begin <= built.node->span.begin && built.node->span.end <= body.end)
      found.push_back(&record_at(network.place));
  }
  return found;
}

bool NetworkLog::is_covered(const Network& network) const {
  const auto found = records_.find(network.place.node);
  return found != records_.end() &&
         (found->second.has_run || (found->second.is_part && !network.is_built));
}

LayerRun::LayerRun(Interpreter& in, const Value& callee, std::span<const Value> inputs) : in_(in) {
  const NetworkLog* log = NetworkLog::current();
  const auto* instance = callee.as<Instance>();
  if (log == nullptr || instance == nullptr) return;
  // Within another layer, only a network that the program built by itself is of interest.
  if (!log->running_.empty() && !log->listed_.contains(instance->built_at.node)) return;
  if (is_of_a_framework(*instance->type) && !NetworkLog::is_users(*instance->type))
    start(*instance, inputs, true);
}

LayerRun::LayerRun(Interpreter& in, const Frame& frame) : in_(in) {
  const Code& code = frame.code;
  const Instance* layer = NetworkLog::current() != nullptr && !code.parameters.empty()
                              ? layer_in(frame.slots[0])
                              : nullptr;
  if (layer == nullptr || !NetworkLog::is_users(*layer->type)) return;
  const bool is_entry = code.name == entry_name(*layer->type);
  if (!is_entry && (frame.parent->code.kind != Code::Kind::Class || code.name.text()[0] == '_'))
    return;
  // Whatever shapes are declared are known.
  const std::size_t count = is_entry && has_contracts(in, code) ? 0 : code.parameters.size() - 1;
  start(*layer, std::span(frame.slots).subspan(1, count), is_entry);
}

void LayerRun::note_connected(Interpreter& in, const Value& network, const Value& inputs) {
  NetworkLog* log = NetworkLog::current();
  const auto* layer = network.as<Instance>();
  if (log == nullptr || layer == nullptr) return;
  log->note_built(in, *layer);
  LayerRun(in).start(*layer, {&inputs, 1}, true);
}

void LayerRun::start(const Instance& layer, std::span<const Value> inputs, bool is_entry) {
  NetworkLog& log = *NetworkLog::current();
  if (in_.muted > 0 || std::ranges::count(log.running_, &layer) != 0) return;
  const Value* input = first_input(inputs);
  const bool is_known = input != nullptr ? is_known_input(*input) : is_entry;
  const LossTrace* trace = LossTrace::current();
  for (NetworkLog::Record* record : log.records_of(layer)) {
    record->has_run = record->has_run || is_known;
    if (trace == nullptr || is_known || !is_entry || record->blind.loss != 0) continue;
    record->blind = {trace->loss_of(*input), argument_behind(in_, *input), Shape::unknown()};
    if (blind_ == nullptr) blind_ = &record->blind;
  }
  if (blind_ != nullptr) input_ = *input;
  if (is_entry) log.running_.push_back(&layer);
  is_running_ = is_entry;
}

}  // namespace tsensor
