// Objects that show another's current contents: `d.keys()`, `d.values()`, `d.items()`, `vars(x)`.
#include <algorithm>

#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/object_model.hpp"

namespace tsensor {
namespace {

enum class DictPart : std::uint8_t { Keys, Values, Items };

bool shows(DictPart part, const Value& shown, const Dict::Entry& entry) {
  if (part != DictPart::Items)
    return shown.identical(part == DictPart::Keys ? entry.key : entry.value);
  const auto* pair = shown.as<Tuple>();
  return pair != nullptr && pair->items[0].identical(entry.key) &&
         pair->items[1].identical(entry.value);
}

Value part_of(DictPart part, const Dict::Entry& entry) {
  if (part == DictPart::Items) return Value::tuple({entry.key, entry.value});
  return part == DictPart::Keys ? entry.key : entry.value;
}

/// The payload is only a cache, so the undo log need not hear of its changes.
template <DictPart kPart>
void show_entries(const Instance& view) {
  auto* shown = view.payload.as<List>();
  const auto* dict = view.viewed.as<Dict>();
  if (shown == nullptr) return;
  const bool is_read = dict != nullptr && can_visit(*dict, dict->entries().size());
  if (!is_read || dict->is_open()) {
    shown->items.clear();
    for (std::size_t i = 0; is_read && i < dict->entries().size(); ++i)
      lose(part_of(kPart, dict->entries()[i]));
    shown->rest = part_of(kPart, {Value::unknown(), Value::unknown()});
    return;
  }
  shown->rest = Value();
  shown->items.resize(dict->entries().size());
  for (std::size_t i = 0; i < shown->items.size(); ++i)
    if (!shows(kPart, shown->items[i], dict->entries()[i]))
      shown->items[i] = part_of(kPart, dict->entries()[i]);
}

/// Gives each key that a dict had at the start, with the value that it has by then.
class EntryIterator final : public Iterator {
 public:
  EntryIterator(Dict& dict, DictPart part) : dict_(&dict), entries_(dict.entries()), part_(part) {}

  std::optional<std::int64_t> remaining() const override { return entries_.size() - position_; }
  void skip(std::int64_t count) override { position_ += count; }
  Value any_item(Interpreter& /*in*/) override {
    if (!can_visit(*dict_, entries_.size() - position_)) return Value::unknown();
    Values items;
    for (std::size_t i = position_; i < entries_.size(); ++i) items.push_back(item_at(i));
    return builtins::any_of(items);
  }
  Values sources() const override { return {dict_}; }

 private:
  Value item_at(std::size_t position) const {
    const Value& key = entries_[position].key;
    if (part_ == DictPart::Keys) return key;
    const Value* value = dict_->find(key);
    return part_of(part_, {key, value != nullptr ? *value : Value::unknown()});
  }
  Step advance(Interpreter& in, Value& item) override {
    if (!dict_->is_open() && dict_->entries().size() != entries_.size() &&
        !in.activation->is_model && !in.heap.has_other_paths())
      throw PythonError{"RuntimeError", "dictionary changed size during iteration"};
    if (position_ >= entries_.size()) return Step::Done;
    item = item_at(position_++);
    return Step::Item;
  }

  const Ref<Dict> dict_;
  const std::vector<Dict::Entry> entries_;
  const DictPart part_;
  std::size_t position_ = 0;
};

Value make_view(Interpreter& in, const Value& type, Value viewed, Value payload,
                Instance::Refresh refresh) {
  if (type.as<Class>() == nullptr) return forget(in, viewed), Value::unknown();
  const Ref<Instance> view = make<Instance>(type.as<Class>());
  view->payload = std::move(payload);
  view->viewed = std::move(viewed);
  view->refresh = refresh;
  refresh(*view);
  return view;
}

/// The classes, in builtins.tx, add the set operators.
template <DictPart kPart>
Value view_entries(Interpreter& in, Arguments& arguments) {
  const Name type = kPart == DictPart::Keys     ? TSENSOR_NAME("dict_keys")
                    : kPart == DictPart::Values ? TSENSOR_NAME("dict_values")
                                                : TSENSOR_NAME("dict_items");
  return make_view(in, model_member(in, "builtins", type), &builtins::receiver<Dict>(in, arguments),
                   make<List>(), show_entries<kPart>);
}

AttributeHolder* viewed_holder(const Instance& view) {
  return view.viewed.is(Value::Tag::Object) ? dynamic_cast<AttributeHolder*>(view.viewed.object())
                                            : nullptr;
}

void show_attributes(const Instance& view) {
  auto* shown = view.payload.as<Dict>();
  const AttributeHolder* holder = viewed_holder(view);
  if (shown == nullptr) return;
  if (holder == nullptr) return shown->reset(true);
  std::vector<const Namespace::Entry*> listed;
  work::count(std::ssize(holder->attributes.entries()) * 2);
  bool is_open = holder->attributes.is_open;
  for (const Namespace::Entry& entry : holder->attributes.entries()) {
    if (entry.value.is_bound()) listed.push_back(&entry);
    is_open = is_open || (entry.value.is_bound() && entry.is_optional);
  }
  const auto is_same = [](const Namespace::Entry* entry, const Dict::Entry& copy) {
    const auto* key = copy.key.as<Str>();
    return key != nullptr && entry->name == key->text && entry->value.identical(copy.value);
  };
  if (is_open == shown->is_open() && std::ranges::equal(listed, shown->entries(), is_same)) return;
  shown->reset(is_open);
  for (const Namespace::Entry* entry : listed) shown->set(string_of(entry->name), entry->value);
}

constexpr NativeFunction kViewMethods[] = {{"keys", view_entries<DictPart::Keys>},
                                           {"values", view_entries<DictPart::Values>},
                                           {"items", view_entries<DictPart::Items>}};
constexpr NativeFunction kViewIntrinsics[] = {
    {"store_entries",
     [](Interpreter& /*in*/, Arguments& given) { return write_back(given[0]), Value::none(); }}};
const NativeFamily kViewsFamilies[] = {{"dict", kViewMethods}, {"op", kViewIntrinsics}};

}  // namespace

Value attribute_dict(Interpreter& in, const Value& holder) {
  const auto* instance = holder.as<Instance>();
  if (const Value* assigned = instance != nullptr ? instance->assigned_dict() : nullptr)
    return *assigned;
  if (const auto* type = holder.as<Class>();
      type != nullptr && (type->is_model || type->is_builtin || type->has_unknown_base))
    return Value::unknown();
  Value view = make_view(in, model_member(in, "_objects", TSENSOR_NAME("AttributeDict")), holder,
                         make<Dict>(), show_attributes);
  // Unknown code that is given the view reaches the holder through this.
  if (auto* made = view.as<Instance>()) made->attributes.set(TSENSOR_NAME("_holder"), holder);
  return view;
}

void write_back(const Value& changed) {
  const auto* view = changed.as<Instance>();
  AttributeHolder* holder = view != nullptr ? viewed_holder(*view) : nullptr;
  const Dict* shown = holder != nullptr ? view->payload.as<Dict>() : nullptr;
  if (shown == nullptr) return;
  holder->will_write();
  Namespace& names = holder->attributes;
  for (const Namespace::Entry& entry : std::vector(names.entries()))
    if (entry.value.is_bound() && shown->find(string_of(entry.name)) == nullptr)
      names.set(entry.name, shown->is_open() ? Value::unknown() : Value(), shown->is_open());
  for (const Dict::Entry& entry : shown->entries()) {
    const auto* key = entry.key.as<Str>();
    if (key == nullptr) continue;
    const Name name(key->text);
    const Value* old = names.find(name);
    if (old == nullptr || !old->identical(entry.value)) holder->set(name, entry.value);
  }
  names.is_open = shown->is_open();
}

Ref<Iterator> iterate_entries(const Value& source) {
  const auto* view = source.as<Instance>();
  auto* dict = (view != nullptr ? view->viewed : source).as<Dict>();
  if (dict == nullptr || dict->is_open() || dict->flavor() != Dict::Flavor::Dict ||
      !can_visit(*dict, dict->entries().size()))
    return nullptr;
  const Instance::Refresh refresh = view != nullptr ? view->refresh : nullptr;
  return make<EntryIterator>(*dict, refresh == show_entries<DictPart::Items>    ? DictPart::Items
                                    : refresh == show_entries<DictPart::Values> ? DictPart::Values
                                                                                : DictPart::Keys);
}

}  // namespace tsensor
