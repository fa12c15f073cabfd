import math
import operator

assert (7 + 2, 7 - 2, 7 * 2, 7 / 2, 7 // 2, 7 % 2, 7**2) == (9, 5, 14, 3.5, 3, 1, 49)
assert (-7 // 2, -7 % 2, 7 % -2, 2**-1, -7.5 // 2, -7.5 % 2) == (-4, 1, -1, 0.5, -4.0, 0.5)
assert (6 & 3, 6 | 3, 6 ^ 3, ~6, 1 << 4, -16 >> 2, +6) == (2, 7, 5, -7, 16, -4, 6)
assert 1 < 2 <= 2 != 3 and not 1 < 2 < 2
assert (0 or "x", 1 and [], None or 0, True + True) == ("x", [], 0, 2)
assert 0x1F + 0o7 + 0b11 + 1_000 == 1041 and 1e3 == 1000
assert (1 + 2j) * (3 - 1j) == 5 + 5j and abs(3 + 4j) == 5 and complex(1, 2).conjugate().imag == -2

assert (int("-12"), int(" ff ", 16), int(-2.9), int(True), int("0b11", 0)) == (-12, 255, -2, 1, 3)
assert float("1e-3") == 0.001 and float("-inf") < 0 and (2.0).is_integer()
assert (round(2.5), round(3.5), round(2.675, 2), round(1250, -2)) == (2, 4, 2.67, 1200)
assert divmod(-7, 2) == (-4, 1) and pow(3, 200, 7) == 2 and (255).bit_length() == 8
assert (min(3, 1, 2), max([1, 5, 2]), max([], default=0), sum([1, 2], 3)) == (1, 5, 0, 6)
assert max(["a", "ccc", "bb"], key=len) == "ccc"
assert isinstance(True, int) and not isinstance(1, float) and type(1 / 1) is float

assert (math.floor(-1.5), math.ceil(1.2), math.trunc(-1.7), math.sqrt(16)) == (-2, 2, -1, 4)
assert (math.gcd(12, 18), math.lcm(4, 6), math.isqrt(17), math.prod((2, 3))) == (6, 12, 4, 6)
assert (math.comb(6, 2), math.perm(4, 2), math.factorial(5)) == (15, 12, 120)
assert math.log(8, 2) == 3 and math.log2(8) == 3 and math.hypot(3, 4) == 5
assert math.isclose(math.sin(math.pi / 2), 1) and math.isnan(math.nan) and math.isinf(math.inf)
assert math.fsum([0.1] * 10) == 1.0
assert operator.mul(2, 3) == 6 and operator.itemgetter(1, 0)("ab") == ("b", "a")


def raised_by(action):
    try:
        action()
    except Exception as error:
        return type(error)


assert raised_by(lambda: 1 // 0) is ZeroDivisionError
assert raised_by(lambda: int("x")) is ValueError
assert raised_by(lambda: math.sqrt(-1)) is ValueError
assert raised_by(lambda: math.exp(1000)) is OverflowError
assert raised_by(lambda: 1 + "a") is TypeError
assert raised_by(lambda: [][0]) is IndexError
assert raised_by(lambda: {}["k"]) is KeyError
assert raised_by(lambda: {[]: 1}) is TypeError
assert raised_by(lambda: None.shape) is AttributeError
