# modes: dynamic
import numpy as np

n = np.arange(3000)
i = ((n * 7919) % 2003 - 1000).astype(np.int32).reshape(2, 1500)
u = (n % 251).astype(np.uint8)
mask = n % 3 == 0

assert i.sum(axis=1).tolist() == [sum(row) for row in i.tolist()]
assert i.sum(axis=0).tolist() == [a + b for a, b in zip(*i.tolist())]
assert i.max(axis=1).tolist() == [max(row) for row in i.tolist()]
assert i.argmin(axis=1).tolist() == [row.index(min(row)) for row in i.tolist()]
assert u.sum() == sum(u.tolist()) and u.max() == 250 and u.argmax() == 250
assert mask.sum() == 1000 and mask.any() and not mask.all()
assert (mask | ~mask).all() and not (mask & ~mask).any() and (mask + mask).sum() == 1000

# Arithmetic wraps, but a comparison takes a Python integer as it is.
assert (u + u)[200] == 144 and abs(u)[200] == 200
assert (u < 300).all() and (u > -1).all() and (i < 2**40).all()
assert (i * 2**22)[0, 0] == -1000 * 2**22 + 2**32

second = i[1].tolist()
order = np.argsort(i, axis=1, kind="stable")
assert order[1].tolist() == sorted(range(1500), key=lambda k: second[k])
close = 1 + (n * 7919 % 3001) * 2.0**-52
close[0] = -1e300
assert (np.diff(close[np.argsort(close)]) > 0).all()
assert np.unique(u).tolist() == list(range(251))

a = np.arange(20000.0).reshape(100, 200)
assert ((a.T + a.T * 2) == (3 * a).T).all()
assert (a.T + 1).reshape(-1)[:2].tolist() == [1, 201]
