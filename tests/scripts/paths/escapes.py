# modes: static
import matplotlib.pyplot as plt
import numpy as np
import torch
from torch import nn

from company import Trainer, collect_logits, later, run_pending, surgery


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 2)
        self.steps = 1

    def training_step(self, x):
        self.steps += 1
        return self.fc(x)


# A trainer leaves alone what no method assigns, but may move it or change its type.
model = Net()
Trainer().fit(model)
model.fc(torch.ones(3, 4, dtype=torch.float64))  # shape: [3, 2]
np.ones((model.steps,))  # shape: [?]
model.steps = 5
np.ones((model.steps,))  # shape: [5]
run_pending()
np.ones((model.steps,))  # shape: [?]
model.fc(torch.ones(3, 5))  # error: inner-size-mismatch

# A function may be there to rebuild it.
other = Net()
surgery.widen(other)
other.fc(torch.ones(3, 5))

# Whether a call is harmless follows from what it resolves to, and not from its name.
losses, logits = [1, 2], [1, 2]
figure, axes = plt.subplots()
axes.plot(losses)
collect_logits(logits)
np.ones((len(losses), len(logits)))  # shape: [2, ?]

# A callback may run during any later unknown call, and so may what it calls.
width, depth, rows = 2, 3, []


def fill(target):
    target.append(1)


def grow():
    global width
    width = 4
    fill(rows)


later(lambda: grow())
width, rows = 2, []
np.ones((width, len(rows)))  # shape: [2, 0]
run_pending()
np.ones((width, len(rows), depth))  # shape: [?, ?, 3]

# So may the methods of an object whose base is not known.


class Worker(Trainer):
    def __init__(self):
        super().__init__()
        self.done, self.size = [], 6

    def work(self):
        self.done.append(1)
        self.result = later()


worker = Worker()
worker.start()
np.ones((len(worker.done), worker.size))  # shape: [?, 6]

# What is learned of an Unknown there does not outlast the next call either.
assert worker.result.shape == (2,)
worker.start()
assert worker.result.shape == (3,)


def fill_lazily(target):
    target.append(1)
    yield


# A generator runs when unknown code steps it, and an open dict still holds its values.
filled = []
later(fill_lazily(filled))
held = []
for each in {"a": held, later(): []}.values():
    each.append(1)
np.ones((len(filled), len(held)))  # shape: [?, ?]
