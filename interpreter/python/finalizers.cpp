// What CPython runs when the last reference to an object goes: `__del__`, and the `finally` and
// `with` blocks that a generator is suspended in.
#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/python/object_model.hpp"

namespace tsensor {

void finalize_when_dropped(Interpreter& in, const Value& object) {
  // Each statement looks through them all.
  constexpr std::size_t kMaxWatched = 64;
  const auto is_same = [&](const Value& each) { return each.identical(object); };
  if (in.finalizable.size() < kMaxWatched && std::ranges::none_of(in.finalizable, is_same))
    in.finalizable.push_back(object);
}

void cancel_finalization(Interpreter& in, const Object& object) {
  std::erase_if(in.finalizable, [&](const Value& each) { return each.object() == &object; });
}

void finalize_dropped(Activation& act) {
  Interpreter& in = act.in;
  const auto is_held = [](const Value& each) { return each.object()->is_shared(); };
  for (auto dropped = std::ranges::find_if_not(in.finalizable, is_held);
       dropped != in.finalizable.end();
       dropped = std::ranges::find_if_not(in.finalizable, is_held)) {
    const Value object = std::move(*dropped);
    in.finalizable.erase(dropped);
    const auto* generator = object.as<Iterator>();
    const Scoped raised(in.exceptions.raised, {});
    const Scoped result(act.result, {});
    const auto finalize = [&] {
      // Python ignores what a finalizer raises.
      guarded(act, [&] {
        const Name method = generator != nullptr ? TSENSOR_NAME("close") : TSENSOR_NAME("__del__");
        call(in, get_attribute(in, object, method), Values());
        return Flow::Next;
      });
      return Flow::Next;
    };
    // Static mode also lets go of objects that the program still has, when it joins two.
    const bool is_certain = generator != nullptr ? !generator->is_lost() : in.is_dynamic();
    branch(act, is_certain ? Size(1) : Size::unknown_flag(), finalize, [] { return Flow::Next; });
  }
}

}  // namespace tsensor
