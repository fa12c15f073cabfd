# modes: static
import random

import numpy as np


def batches():
    while True:
        yield np.ones((32, 4))


# A loop that nearly fills its budget still finishes, so its list has a known length.
totals = []
for step in range(900):
    total = 0
    for part in range(50):
        total += part
    totals.append(total)
history = np.array(totals)  # shape: [900] int64

weights = np.ones((4, 3))
for step, batch in enumerate(batches()):
    for _ in range(20):
        out = batch @ weights
    if step == 9_999:
        break
out @ weights  # error: inner-size-mismatch

# Room is made for a new fact, however many came before it.
for _ in range(1000):
    assert random.random() < 2
    assert random.randint(0, 9) < 8
size = random.randint(1, 9)
assert size == 3
np.ones(size) + np.ones(4)  # error: broadcast-mismatch
