"""The value of a statement in one small world, worked out from the definitions.

Nothing here comes from statlib.proof or SymPy; it only reads the trees. Numbers are fractions.
A random number is its 16 equally likely values, which are far from normal. A derivative is the
slope carried by a dual number. Logarithms, exponentials and roots alone are rounded, to 80 digits.
"""

from decimal import Context
from fractions import Fraction
from itertools import combinations, count, permutations, product
from math import prod

OUTCOMES, DIGITS, NEAR = 16, Context(prec=80), Fraction(1, 10**30)
_orders = count(1)


class NoValue(Exception):
    """A division by zero, the root of a negative number, and so on."""


class TooHard(Exception):
    """There may be a value, but it is not worked out here."""


class Dual:
    """a + b h with h² = 0. The h of a later derivative is outermost."""

    def __init__(self, a, b, order):
        self.a, self.b, self.order = a, b, order

    def __add__(self, other):
        order, (a, b), (c, d) = _aligned(self, other)
        return Dual(a + c, b + d, order)

    def __mul__(self, other):
        order, (a, b), (c, d) = _aligned(self, other)
        return Dual(a * c, a * d + b * c, order)

    __radd__, __rmul__ = __add__, __mul__


def _parts(x, order):
    return (x.a, x.b) if isinstance(x, Dual) and x.order == order else (x, Fraction(0))


def _aligned(x, y):
    order = max(getattr(z, "order", 0) for z in (x, y))
    return order, _parts(x, order), _parts(y, order)


def sign(x):
    if isinstance(x, Dual):
        return sign(x.a)
    return 0 if abs(x) < NEAR else 1 if x > 0 else -1


def function(name, x):
    if isinstance(x, Dual):
        if name in ("abs", "sqrt") and not sign(x):
            raise TooHard  # a corner, unless what is inside stands still
        y = function(name, x.a)
        slope = {
            "reciprocal": lambda: -1 * y * y,
            "log": lambda: function("reciprocal", x.a),
            "exp": lambda: y,
            "sqrt": lambda: function("reciprocal", 2 * y),
            "abs": lambda: sign(x.a),
        }[name]()
        return Dual(y, slope * x.b, x.order)
    if sign(x) in {"reciprocal": [0], "log": [-1, 0], "sqrt": [-1]}.get(name, []):
        raise NoValue
    if name in ("reciprocal", "abs"):
        return Fraction(1) / x if name == "reciprocal" else abs(x)
    if name == "exp" and abs(x) > 12:
        raise TooHard
    rounded = DIGITS.divide(x.numerator, x.denominator) if sign(x) else 0
    return Fraction(getattr(DIGITS, {"log": "ln"}.get(name, name))(rounded))


def transposed(A):
    return [list(column) for column in zip(*A, strict=True)]


def plus(A, B, weight=1):
    return [[a + weight * b for a, b in zip(*r, strict=True)] for r in zip(A, B, strict=True)]


def scaled(c, A):
    return [[c * a for a in row] for row in A]


def times(A, B):
    columns = transposed(B)
    return [[sum(a * b for a, b in zip(r, c, strict=True)) for c in columns] for r in A]


def identity(n):
    return [[Fraction(i == j) for j in range(n)] for i in range(n)]


def determinant(A):
    if len(A) > 5:
        raise TooHard
    return sum(
        prod((A[i][j] for i, j in enumerate(p)), start=Fraction(-1) ** _inversions(p))
        for p in permutations(range(len(A)))
    )


def _inversions(p):
    return sum(a > b for a, b in combinations(p, 2))


def inverse(A):
    def cofactor(i, j):
        return (-1) ** (i + j) * determinant([r[:j] + r[j + 1 :] for r in A[:i] + A[i + 1 :]])

    places = range(len(A))
    scale = function("reciprocal", determinant(A))
    return [[scale * cofactor(j, i) for j in places] for i in places]


def is_zero(A):
    return not any(sign(a) for row in A for a in row)


def is_definite(A, strictly):
    """By the signs of all the principal minors."""
    chosen = (c for k in range(len(A)) for c in combinations(range(len(A)), k + 1))
    minors = (determinant([[A[i][j] for j in c] for i in c]) for c in chosen)
    return is_zero(plus(A, transposed(A), -1)) and all(sign(m) >= strictly for m in minors)


def is_random(tree):
    if tree.op in ("symbol", "matrix", "item"):
        return "random" in tree.data[1]
    return tree.op not in ("E", "Var", "Cov") and any(map(is_random, tree.args))


def _whole(A, first=-99, last=99):
    if isinstance(A[0][0], Dual):
        raise TooHard
    if A[0][0].denominator != 1 or not first <= A[0][0] <= last:
        raise NoValue
    return int(A[0][0])


class Point:
    """A world, one of its outcomes, and the values of the bound variables."""

    def __init__(self, world, outcome=0, bound=()):
        self.world, self.outcome, self.bound = world, outcome, dict(bound)

    def where(self, variable, value):
        return Point(self.world, self.outcome, self.bound | {variable: value})

    def mean(self, measure):
        values = [measure(Point(self.world, k, self.bound)) for k in range(OUTCOMES)]
        total = values[0]
        for value in values[1:]:
            total = plus(total, value)
        return scaled(Fraction(1, OUTCOMES), total)

    def __call__(self, tree):
        if tree in self.bound:
            return self.bound[tree]
        key = tree, self.outcome * is_random(tree), *((k, str(v)) for k, v in self.bound.items())
        if key not in self.world.known:
            self.world.known[key] = self._value(tree), self.bound
        return self.world.known[key][0]

    def _value(self, tree):
        match tree.op, tree.args:
            case "number", _:
                return [[Fraction(int(tree.data.p), int(tree.data.q))]]
            case "symbol" | "matrix" | "item", args:
                return self.world.symbol(tree, tuple(_whole(self(a)) for a in args), self)
            case "zeros", (rows, columns):
                return [[Fraction(0)] * _whole(self(columns), 1)] * _whole(self(rows), 1)
            case "ones", (n,):
                return [[Fraction(1)]] * _whole(self(n), 1)
            case "eye", (n,):
                return identity(_whole(self(n), 1))
            case "unit", (i, n):
                n = _whole(self(n), 1)
                return transposed([identity(n)[_whole(self(i), 1, n) - 1]])
            case "entry", (a, i, *j):
                row = self(a)[_whole(self(i), 1, len(self(a))) - 1]
                return [[row[_whole(self(j[0]), 1, len(row)) - 1 if j else 0]]]
            case "grid", entries:
                bands = [entries[at : at + tree.data] for at in range(0, len(entries), tree.data)]
                lines = (parts for band in bands for parts in zip(*map(self, band), strict=True))
                return [[x for part in parts for x in part] for parts in lines]
            case "diag", (entry, i, n):
                entries = self._terms(entry, i, 1, _whole(self(n), 1))
                rows = zip(entries, identity(len(entries)), strict=True)
                return [[d[0][0] * one for one in row] for d, row in rows]
            case "sum" | "product", (body, i, first, last):
                terms = self._terms(body, i, _whole(self(first)), _whole(self(last)))
                if tree.op == "product":
                    return [[prod((term[0][0] for term in terms), start=Fraction(1))]]
                if not terms and not tree.is_scalar:
                    raise TooHard
                total = terms[0] if terms else [[Fraction(0)]]
                for term in terms[1:]:
                    total = plus(total, term)
                return total
            case "E", (a,):
                return self.mean(lambda point: point(a))
            case "Var" | "Cov", (a, *other):
                b = other[0] if other else a
                means = times(self.mean(lambda p: p(a)), transposed(self.mean(lambda p: p(b))))
                return plus(self.mean(lambda p: times(p(a), transposed(p(b)))), means, -1)
            case "diff", (f, variable, point):
                return self._derivative(f, variable, self(point))
            case "let" | "paren", (a, *_):
                return self(a)
        return _operation(tree, *map(self, tree.args))

    def _terms(self, body, i, first, last):
        return [self.where(i, [[Fraction(k)]])(body) for k in range(first, last + 1)]

    def _derivative(self, f, variable, point):
        def along(i, j):
            order, moved = next(_orders), [list(row) for row in point]
            moved[i][j] = Dual(moved[i][j], Fraction(1), order)
            return [[_parts(x, order)[1] for x in row] for row in self.where(variable, moved)(f)]

        rows, columns = range(len(point)), range(len(point[0]))
        if variable.is_scalar:
            return along(0, 0)
        if f.is_scalar:
            return [[along(i, j)[0][0] for j in columns] for i in rows]
        return transposed([transposed(along(i, 0))[0] for i in rows])


def _operation(tree, A, B=None):
    match tree.op:
        case "add" | "sub":
            return plus(A, B, 1 if tree.op == "add" else -1)
        case "neg":
            return scaled(-1, A)
        case "mul" if tree.args[0].is_scalar or tree.args[1].is_scalar:
            return scaled(A[0][0], B) if tree.args[0].is_scalar else scaled(B[0][0], A)
        case "mul":
            return times(A, B)
        case "div":
            return scaled(function("reciprocal", B[0][0]), A)
        case "transpose":
            return transposed(A)
        case "inverse":
            return inverse(A)
        case "trace":
            return [[sum(row[at] for at, row in enumerate(A))]]
        case "det":
            return [[determinant(A)]]
        case "norm":
            return [[function("sqrt", times(transposed(A), A)[0][0])]]
        case "log" | "exp" | "abs" | "sqrt" if tree.is_scalar:
            return [[function(tree.op, A[0][0])]]
        case "max" | "min":
            gap = function("abs", plus(A, B, -1)[0][0])
            return scaled(Fraction(1, 2), plus(plus(A, B), [[gap]], 1 if tree.op == "max" else -1))
        case "pow" if not isinstance(B[0][0], Dual) and B[0][0].denominator == 1:
            result, base = identity(len(A)), A if B[0][0] >= 0 else inverse(A)
            for _ in range(abs(_whole(B))):
                result = times(result, base)
            return result
        case "pow" if tree.is_scalar and sign(A[0][0]) > 0:
            return [[function("exp", B[0][0] * function("log", A[0][0]))]]
    raise TooHard


def _free_indices(tree):
    inside = [_free_indices(arg) for arg in tree.args]
    if tree.op in ("sum", "product", "diag"):
        inside[:2] = [[index for index in inside[0] if index != tree.args[1]]]
    return list(
        dict.fromkeys([*(i for found in inside for i in found), *[tree] * (tree.op == "index")])
    )


def points(fact, world):
    """Every outcome, with every value of the fact's free indices."""
    found = [Point(world, k) for k in range(OUTCOMES if any(map(is_random, fact.args)) else 1)]
    for index in dict.fromkeys(i for side in fact.args for i in _free_indices(side)):
        ranges = [(point, range(1, _whole(point(index.args[0])) + 1)) for point in found]
        found = [point.where(index, [[Fraction(k)]]) for point, ks in ranges for k in ks]
    return found


def is_true(kind, A, B=None):
    match kind:
        case "=" | "!=":
            return is_zero(plus(A, B, -1)) == (kind == "=")
        case ">" | ">=":
            return is_definite(plus(A, B, -1), kind == ">")
        case "<" | "<=":
            return is_definite(plus(B, A, -1), kind == "<")
        case "positive_definite" | "positive_semidefinite":
            return is_definite(A, kind == "positive_definite")
        case "full_rank" | "invertible":
            return bool(sign(determinant(times(transposed(A), A))))
        case "symmetric":
            return is_true("=", A, transposed(A))
        case "idempotent":
            return is_true("=", A, times(A, A))
        case "orthonormal":
            return is_true("=", identity(len(A[0])), times(transposed(A), A))
    raise TooHard


def holds(fact, world):
    """Whether a hypothesis has a value everywhere, and is true."""
    if fact.kind in ("uncorrelated", "equicorrelated"):
        return _covariances_hold(fact, world)
    try:
        return all(is_true(fact.kind, *map(point, fact.args)) for point in points(fact, world))
    except (NoValue, TooHard):
        return False


def _covariances_hold(fact, world):
    here = Point(world)
    common = here(fact.args[1])[0][0] if fact.kind == "equicorrelated" else 0
    listed = fact.args[:1] if fact.kind == "equicorrelated" else fact.args
    members = [[v[k] for k in world.terms] if v.op == "sequence" else [v] for v in listed]
    for u, v in combinations([member for group in members for member in group], 2):
        us, vs = ([Point(world, k)(tree) for k in range(OUTCOMES)] for tree in (u, v))
        for i, j in product(range(len(us[0])), range(len(vs[0]))):
            s, t = [value[i][0] for value in us], [value[j][0] for value in vs]
            joint = sum(a * b for a, b in zip(s, t, strict=True)) / OUTCOMES
            if joint - sum(s) * sum(t) / OUTCOMES**2 != common:
                return False
    return True


def judge(claim, world):
    """ "true", "false", "lopsided" if only one side has a value somewhere, or "silent"."""
    found = set()
    for point in points(claim, world):
        sides = []
        for side in claim.args:
            try:
                sides.append(point(side))
            except NoValue:
                continue
        if len(sides) == len(claim.args):
            found.add("true" if is_true(claim.kind, *sides) else "false")
        elif sides:
            found.add("lopsided")
    return next((word for word in ("false", "lopsided", "true") if word in found), "silent")
