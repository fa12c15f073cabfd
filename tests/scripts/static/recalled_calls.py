# modes: static
# A call that repeats is recalled, not run. Each part repeats one, and then changes something that it
# depends on. There is no comment on a shape here, since tracing turns the recall off.
import sys

import torch
from torch import nn

TURNS = range(6)


def work(x, width):
    """Long enough to be worth keeping."""
    y = torch.zeros(x.shape[0], width)
    y = y + y.var(-1, keepdim=True)
    return torch.softmax(y, -1)


x = torch.randn(4, 3)

# A global.
width = 5


def by_global(x):
    return work(x, width)


for _ in TURNS:
    assert by_global(x).shape == (4, 5)
width = 6
assert by_global(x).shape == (4, 6)

# What a global holds.
settings = {"widths": [5]}


def by_table(x):
    return work(x, settings["widths"][0])


for _ in TURNS:
    assert by_table(x).shape == (4, 5)
settings["widths"][0] = 7
assert by_table(x).shape == (4, 7)


# A function that is defined again, and one that hides a builtin.
def chosen():
    return len("abc")


def by_function(x):
    return work(x, chosen())


for _ in TURNS:
    assert by_function(x).shape == (4, 3)


def len(_):
    return 9


assert by_function(x).shape == (4, 9)
del len


def chosen():
    return 8


assert by_function(x).shape == (4, 8)


# A variable of an outer function.
def make_pair():
    size = 2

    def read(x):
        return work(x, size)

    def grow():
        nonlocal size
        size += 1

    return read, grow


read, grow = make_pair()
for _ in TURNS:
    assert read(x).shape == (4, 2)
grow()
assert read(x).shape == (4, 3)
assert make_pair()[0](x).shape == (4, 2)


# A class's attribute, a list that it keeps, and a default that is changed.
class Head(nn.Module):
    extra = 1
    shared = [1]

    def forward(self, x):
        return work(x, self.extra + self.shared[0] + 1)

    def widen(self):
        self.shared[0] += 10


head = Head()
for _ in TURNS:
    assert head(x).shape == (4, 3)
Head.extra = 2
for _ in TURNS:
    assert head(x).shape == (4, 4)
head.widen()
assert head(x).shape == (4, 14)

kept = [1]


def by_default(x, sizes=kept):
    return work(x, sizes[0])


for _ in TURNS:
    assert by_default(x).shape == (4, 1)
kept[0] = 2
assert by_default(x).shape == (4, 2)

# The values of a small tensor.
counts = torch.tensor([3])


def by_values(x):
    return work(x, int(counts[0]))


for _ in TURNS:
    assert by_values(x).shape == (4, 3)
counts += 1
assert by_values(x).shape == (4, 4)


# Effects are had each time.
def noting(x, notes):
    notes.append(work(x, 2))


def counting(x, total):
    total += 1
    return work(x, 2)


notes, total = [], torch.zeros((), dtype=torch.long)
for _ in TURNS:
    noting(x, notes)
    counting(x, total)
assert torch.stack(notes).shape == (6, 4, 2)
assert torch.zeros(int(total)).shape == (6,)


# Each result is an object of its own, and what was given comes back as it is.
def boxed(x, given):
    return [work(x, 2)], given


boxes = [boxed(x, [turn // 6]) for turn in TURNS]
boxes[-1][0].append(x)
boxes[-1][1].append(1)
mine = [0]
box, same = boxed(x, mine)
same.append(1)
assert torch.zeros(len(box), len(boxes[-2][1]), len(mine)).shape == (1, 1, 2)

# A library's switch.
for _ in TURNS:
    assert work(x, 2).dtype == torch.float32
torch.set_default_dtype(torch.float64)
work(x, 2) @ torch.ones(2, 2, dtype=torch.float64)
torch.set_default_dtype(torch.float32)


# Layers that are built alike, but for one.
class Block(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.up, self.down = nn.Linear(8, inner), nn.Linear(16, 8)

    def forward(self, x):
        return x + self.down(torch.relu(self.up(x)))  # error: inner-size-mismatch


blocks = [Block(16) for _ in TURNS]
blocks[-1].down = nn.Linear(16, 8)
assert blocks[-2].up is not blocks[-3].up


# A size that is not known keeps its identity, and what is known of it counts.
def doubled(x):
    return torch.cat([work(x, 2), work(x, 2)])


def by_length(x):
    return work(x, 2 if x.shape[0] > 10 else 3)


for _ in TURNS:
    rows = torch.zeros(len(sys.stdin.read()), 3)
    assert doubled(rows).shape[0] == 2 * rows.shape[0]
    if rows.shape[0] > 10:
        assert by_length(rows).shape[1] == 2
rows = torch.zeros(len(sys.stdin.read()), 3)
if rows.shape[0] < 5:
    assert by_length(rows).shape[1] == 3

nn.Sequential(*blocks, Block(12))(torch.randn(4, 8))
