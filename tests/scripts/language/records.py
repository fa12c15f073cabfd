import collections
import dataclasses
import enum
import types
import typing
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass, field


@dataclass
class Config:
    width: int
    heads: int = 4
    sizes: list[int] = field(default_factory=list)
    scale: InitVar[int] = 1
    version: typing.ClassVar[int] = 2
    head_width: int = field(init=False, repr=False)

    def __post_init__(self, scale):
        self.head_width = scale * self.width // self.heads


@dataclass(kw_only=True)
class Deep(Config):
    depth: int


@dataclass(frozen=True, order=True)
class Pair:
    a: int
    b: int = 0


config = Config(64, scale=2)
assert config.head_width == 32 and config.sizes is not Config(8).sizes and Config.heads == 4
assert repr(config) == "Config(width=64, heads=4, sizes=[])" and Config(8) == Config(8) != config
assert Deep(8, 2, depth=3).head_width == 4
assert dataclasses.asdict(dataclasses.replace(Pair(1), b=2)) == {"a": 1, "b": 2} and Pair(1) < Pair(1, 1)
assert [it.name for it in dataclasses.fields(Pair)] == ["a", "b"] and dataclasses.is_dataclass(config)
try:
    Pair(1).a = 2
except dataclasses.FrozenInstanceError:
    is_frozen = True
assert is_frozen

Size = collections.namedtuple("Size", "height width", defaults=[1])


class Batch(typing.NamedTuple):
    inputs: list
    count: int = 0

    def total(self):
        return len(self.inputs) + self.count


height, width = size = Size(width=3, height=2)
assert size == (2, 3) and size.width == size[1] == width and Size(5).width == 1
assert repr(size._replace(height=0)) == "Size(height=0, width=3)" and isinstance(size, tuple)
assert Batch([1], count=2).total() == 3 and Batch([])._asdict() == {"inputs": [], "count": 0}


class Mode(enum.Enum):
    TRAIN = "train"
    EVAL = "eval"
    TEST = "eval"

    def is_training(self):
        return self is Mode.TRAIN


class Axis(enum.IntEnum):
    ROW = enum.auto()
    COLUMN = enum.auto()


class Pool(str, enum.Enum):
    MAX = "max"


assert Mode("train").is_training() and Mode["TEST"] is Mode.EVAL != Mode.TRAIN and len(Mode) == 2
assert [mode.name for mode in Mode] == ["TRAIN", "EVAL"] and {Mode.EVAL: 1}[Mode.TEST] == 1
assert str(Mode.EVAL) == "Mode.EVAL" and isinstance(Mode.EVAL, Mode) and Mode.EVAL in Mode
assert Axis.COLUMN + 1 == 3 and "abc"[Axis.ROW] == "b" and Pool.MAX == "max"
assert enum.Enum("Color", "RED GREEN").GREEN.value == 2

ordered = collections.OrderedDict([("a", 1), ("b", 2)])
ordered.move_to_end("a")
groups = collections.defaultdict(list)
groups["k"].append(1)
groups["k"].append(2)
recent = collections.deque(range(5), maxlen=3)
recent.append(5)
assert list(ordered) == ["b", "a"] and groups == {"k": [1, 2]} and recent.popleft() == 3
assert collections.Counter("abca").most_common(1) == [("a", 2)]
assert isinstance(ordered, Mapping) and isinstance("a", Sequence) and not isinstance(1, Iterable)

T = typing.TypeVar("T")


class Box(typing.Generic[T]):
    def __init__(self, item: typing.Optional[T]):
        self.item = item


class Options(typing.TypedDict):
    rate: float


assert typing.cast(int, Box[int](3).item) == 3 and not typing.TYPE_CHECKING
assert Options(rate=0.5) == {"rate": 0.5} and types.SimpleNamespace(a=1).a == 1


@dataclass
class Even:
    size: int = 3
    shared: "typing.ClassVar[int]" = 5
    kind: "ClassVariant" = "plain"

    def __setattr__(self, name, value):
        super().__setattr__(name, value + value % 2 if name == "size" else value)


@dataclass
class Fixed(Even):
    kind: typing.ClassVar[str] = "fixed"


assert Even().size == 4 and Even(5, "odd").kind == "odd" and repr(Fixed(1)) == "Fixed(size=2)"


class Weighted(Pair):
    def __init__(self):
        super().__init__(3)
        self.weight = 2


assert Weighted().weight == 2 and Weighted().a == 3 and Pair(2) >= Pair(1)


def double(value):
    return 2 * value


@dataclass
class Step:
    rate: int = field(default=9, kw_only=True)
    size: int = 4
    scale: dataclasses.InitVar[int] = 1
    _: dataclasses.KW_ONLY
    apply: typing.Callable = double
    method: typing.Callable = field(default=lambda self: self.size, init=False)


assert Step.__match_args__ == ("size", "scale") and Step(3).apply(5) == 10 and Step(3).method() == 3
assert dataclasses.replace(Step(3, rate=1), size=5).rate == 1


@dataclass
class Holder:
    item: object


nested = Holder(Size(Pair(1), {"k": [Pair(2)]}))
assert dataclasses.asdict(nested)["item"].height == {"a": 1, "b": 0}
assert dataclasses.astuple(nested) == (((1, 0), {"k": [(2, 0)]}),)
assert not dataclasses.is_dataclass(size) and dataclasses.is_dataclass(Weighted)

from dataclasses import InitVar as Passed

Shared = typing.ClassVar


@dataclass
class Aliased:
    count: Shared[int] = 9
    scale: Passed[int] = 1
    size: int = 3

    def __post_init__(self, scale):
        self.size *= scale


assert repr(Aliased(2)) == "Aliased(size=6)"
