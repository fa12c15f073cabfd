from collections import OrderedDict, defaultdict
from types import MappingProxyType

sizes = {"a": 1}
keys, values, items, proxy = sizes.keys(), sizes.values(), sizes.items(), MappingProxyType(sizes)
sizes["b"] = 2
assert (list(keys), list(values), len(items), proxy["b"]) == (["a", "b"], [1, 2], 2, 2)
assert "b" in keys and ("b", 2) in items and keys == {"a", "b"}

seen = []
for key, value in items:
    sizes["b"] = 5
    seen.append(value)
assert seen == [1, 5]
sizes.clear()
assert not keys and repr(values) == "dict_values([])"

assert OrderedDict(a=1, b=2) != OrderedDict(b=2, a=1)
assert OrderedDict(a=1, b=2) == {"b": 2, "a": 1} == OrderedDict(a=1, b=2)


class Lengths(defaultdict):
    def __missing__(self, key):
        return len(key)


assert Lengths()["abc"] == 3
