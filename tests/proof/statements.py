"""Random claims over the whole grammar, and worlds in which their hypotheses hold.

A claim is a law with random expressions in its places. It may then be damaged, and its hypotheses
dropped or exchanged for weaker ones, so that many claims are true and many only just false.
"""

# ruff: noqa: F403, F405

from fractions import Fraction
from random import Random

from proof import oracle

from statlib.proof import *
from statlib.proof.expr import node

n, m = sizes("n m")
(a, b, c), t, k = scalars("a b c"), scalar("t", positive=True), scalar("k", integer=True)
d = scalar("d", integer=True, nonnegative=True)
(i, j), before, short = indices("i j", n), index("l", index("i", n) - 1), index("h", n - 1)
x, w, q = sequence("x"), sequence("w"), sequence("q", positive=True)
A, B, X, I = matrix("A", n, n), matrix("B", n, n), matrix("X", n, m), eye(n)
u, v, e, g = vector("u", n), vector("v", n), vector("e", n), vector("g", m)
y, r = sequence("y", random=True), sequence("r", random=True)
(U, V), z = scalars("U V", random=True), vector("z", n, random=True)

# The values of a symbol before any hypothesis is forced on it.
a0, b0, x0, U0 = scalar("a0"), scalar("b0"), sequence("x0"), scalar("U0", random=True)
A0, B0, u0, v0 = matrix("A0", n, n), matrix("B0", n, n), vector("u0", n), vector("v0", n)
y0, r0, z0 = sequence("y0", random=True), sequence("r0", random=True), vector("z0", n, random=True)
s = scalar("s", integer=True)  # stands for the subscript in the formula for a sequence


def onto(column):
    return column * column.T / (column.T * column)


# Each hypothesis, with formulas that make it true. Those for a sequence hold in a range only.
# "own" leaves a random symbol nothing in common with the others.
HYPOTHESES = {
    "a>0": (a > 0, {a: abs(a0) + frac(1, 4)}),
    "a>=0": (a >= 0, {a: abs(a0)}),
    "a!=0": (nonzero(a), {}),
    "a<=b": (a <= b, {b: a + abs(b0)}),
    "b<1": (b < 1, {b: frac(3, 4) - abs(b0)}),
    "b>0": (b > 0, {b: abs(b0) + frac(1, 4)}),
    "ab=1": (Eq(a * b, 1), {b: 1 / a}),
    "c=2a": (Eq(2 * a, c), {c: 2 * a}),
    "c=bb": (Eq(c, b**2), {c: b**2}),
    "n>1": (n > 1, {}),
    "k>=0": (k >= 0, {}),
    "x>0": (x[i] > 0, {x: (1, n, abs(x0[s]) + frac(1, 4))}),
    "x>=0": (x[i] >= 0, {x: (1, n, abs(x0[s]))}),
    "x1>0": (x[1] > 0, {x: (1, 1, abs(x0[s]) + 1)}),
    "x>0 but last": (x[short] > 0, {x: (1, n - 1, abs(x0[s]) + 1)}),
    "x=a but last": (Eq(x[short], a), {x: (1, n - 1, a)}),
    "x<t": (x[i] < t, {x: (1, n, t - abs(x0[s]) - frac(1, 4))}),
    "x=aw": (Eq(x[i], a * w[i]), {x: (1, n, a * w[s])}),
    "sum x=0": (Eq(Sum(x[i], i), 0), {x: (1, n, x0[s] - Sum(x0[i], i) / n)}),
    "A sym": (symmetric(A), {A: A0 + A0.T}),
    "A idem": (idempotent(A), {A: u0 * v0.T / (v0.T * u0)}),
    "A pd": (positive_definite(A), {A: A0 * A0.T + I / 4}),
    "A psd": (positive_semidefinite(A), {A: u0 * u0.T}),
    "A inv": (invertible(A), {}),
    "B inv": (invertible(B), {}),
    "B orth": (orthonormal(B), {B: (I - 2 * onto(u0)) * (I - 2 * onto(v0))}),
    "B pd": (positive_definite(B), {B: B0 * B0.T + I / 4}),
    "B>=A": (B >= A, {B: A + B0 * B0.T}),
    "Au=0": (Eq(A * u, 0), {A: A0 * (I - onto(u))}),
    "u!=0": (nonzero(u), {}),
    "u'v=0": (Eq(u.T * v, 0), {v: v0 - onto(u) * v0}),
    "X rank": (full_rank(X), {}),
    "[X u] rank": (full_rank(blocks([[X, u]])), {}),
    "e=v-Au": (Eq(e, v - A * u), {e: v - A * u}),
    "v-Au=e": (Eq(v - A * u, e), {e: v - A * u}),
    "EU=a": (Eq(E(U), a), {U: U0 - E(U0) + a}),
    "U>0": (U > 0, {U: abs(U0) + frac(1, 4)}),
    "Ey=b": (Eq(E(y[i]), b), {y: (1, n, y0[s] - E(y0[s]) + b)}),
    "Ey1=0": (Eq(E(y[1]), 0), {y: (1, 1, y0[s] - E(y0[s]))}),
    "Ez=u": (Eq(E(z), u), {z: z0 - E(z0) + u}),
    "Cov z=I": (Eq(Cov(z), I), {z: "own"}),
    "Var y=1": (Eq(Var(y[i]), 1), {y: (-9, 9, (3 * r0[s] + 4 * U0) / 5), r0: "own", U0: "own"}),
    "U,V": (uncorrelated(U, V), {U: "own"}),
    "U,z": (uncorrelated(U, z), {U: "own"}),
    "y": (uncorrelated(y), {y: "own"}),
    "y,r": (uncorrelated(y, r), {y: "own", r: "own"}),
    "y1,r1": (lambda: uncorrelated(y[1], r[1]), {y: (1, 1, "own")}),
    "Cov y1,r1": (Eq(Cov(y[1], r[1]), 0), {y: (1, 1, "own")}),
    "Cov yi,ri": (Eq(Cov(y[i], r[i]), 0), {y: (1, n, y0[s] - Cov(y0[s], r[s]) / Var(r[s]) * r[s])}),
    "equi": (equicorrelated(y, Var(U)), {y: (-9, 9, r0[s] + U), r0: "own", U: "own"}),
}
WEAKER = {
    "a>0": ["a>=0", "a!=0"],
    "x>0": ["x>=0", "x1>0", "x>0 but last"],
    "A pd": ["A psd", "A sym", "A inv"],
    "A psd": ["A sym", "A idem"],
    "B orth": ["B inv"],
    "Ey=b": ["Ey1=0"],
    "y": ["equi", "Var y=1"],
    "y,r": ["y1,r1", "Cov y1,r1", "Cov yi,ri", "y"],
    "[X u] rank": ["X rank"],
}

LEAVES = {
    "S": [a, a, b, c, t, n, k, x[i], x[i], x[j], x[1], x[n], w[i], q[i], u[i], frac(1, 2), i],
    "V": [u, u, v, e, ones(n), unit(i), X * g],
    "M": [A, A, B, I, diag(x[i], i), diag(q[i], i)],
    "R": [U, V, y[i], y[j], y[1], y[2], r[i], r[1], r[2], z[i]],
}
GROWTH = {
    "S": "S()+S(); S()-S(); S()*S(); S()/S(); S()**2; abs(S()); sqrt(S()); log(S()); exp(S()); "
    "maximum(S(), S()); minimum(S(), S()); Sum(S(), i); Sum(S(), j); Sum(S(), (i, L(), L())); "
    "Product(q[i], i); t**S(); a**k; diff(S(), a); V().T*V(); norm(V()); tr(M()); det(M()); "
    "M()[i, j]; V()[1]; E(R()); Cov(R(), R()); E(z.T*M()*z); let('f', S(), i)[j]",
    "V": "M()*V(); V()-V(); S()*V(); Sum(S()*V(), i); grad(V().T*V(), u); row(M(), i); E(M()*z)",
    "M": "M()*M(); M()+M(); M()-M(); S()*M(); M().T; M().inv(); M()**2; V()*V().T; X*X.T; "
    "Sum(V()*V().T, i); Cov(M()*z); diag(S(), i)",
    "R": "R()+R(); S()*R(); R()+S(); R()*R(); Sum(R(), i); V().T*z",
}
LIMITS = [0, 1, 1, 2, 3, n, n, n, n - 1, n + 1, n - 2, 2 * n, d, k + 1, m, n / 2, t * n]

# hypotheses | claim. f, h are numbers; p, o vectors; P, Q matrices; Y, Z random; lo, hi limits.
LAWS = """
| Eq((f + h)**2, f*f + 2*f*h + h**2)
| Eq(f/h + 1/t, (f*t + h)/(h*t))
| Eq(f/f + 1/h, 1 + 1/h)
| Eq(x[i]/x[i] + 1/x[J], 1 + 1/x[J])
| Eq(Sum(x[i]/x[i], i) + Sum(1/x[j], (j, lo, hi)), n + Sum(1/x[j], (j, lo, hi)))
| Eq(exp(log(x[J])) + log(x[i]), x[J] + log(x[i]))
| f**2 + h**2 >= 2*f*h
| abs(f + h) <= abs(f) + abs(h)
| Eq(maximum(f, h) + minimum(f, h), f + h)
| Eq(sqrt(f**2), abs(f))
| exp(f) >= 1 + f
| Eq(exp(f + h), exp(f)*exp(h))
| Eq(f*(1/9) + f*(2/9), f/3)
a>0 | Eq(log(a*t), log(a) + log(t))
a>0 | Eq(sqrt(a**2*t), a*sqrt(t))
a>0 | a + f**2 > 0
a>0 | Eq(a**f*a, a**(f + 1))
a>0, b>0 | log(a/b) <= a/b - 1
a>0, a<=b | 1/a >= 1/b
a<=b, b<1 | t*a < t
ab=1 | Eq(a*b*f, f)
k>=0 | Eq(a**k*a, a**(k + 1))
| Eq(Sum(f + h, i), Sum(f, i) + Sum(h, i))
| Eq(Sum(f, i, j), Sum(f, j, i))
| Eq(Sum(a, (i, lo, hi)), a*(hi - lo + 1))
| Eq(Sum(i, (i, 1, hi)), hi*(hi + 1)/2)
| Eq(Sum(x[i], (i, 0, hi)), x[0] + Sum(x[i], (i, 1, hi)))
| Eq(Sum(x[i], (i, lo, hi + 1)), Sum(x[i], (i, lo, hi)) + x[hi + 1])
| Eq(Sum(1, (i, lo, hi)) + Sum(f, (i, lo, hi)), hi - lo + 1 + Sum(f, (i, lo, hi)))
| Sum(q[i], (i, lo, hi)) > 0
| t*Sum(q[i], (i, 1, hi)) >= Sum(q[i], (i, 1, hi))
| Sum(q[before], i, before) > 0
| Sum(q[short], short) > 0
| Sum(abs((hi - i) + (i - 2)), (i, 3, hi)) + t*(hi - 2) > 0
| Eq(Sum(1, i, before), n*(n - 1)/2)
| Eq(Sum(Sum(1, (j, i, n)), i), n*(n + 1)/2)
| Eq(log(Product(q[i], (i, lo, hi))), Sum(log(q[i]), (i, lo, hi)))
b<1 | Eq((1 - b)*Sum(b**i, (i, 0, hi)), 1 - b**(hi + 1))
x>0 | Sum(x[i], (i, 1, hi)) >= 0
x>0 | x[J] + f**2 > 0
x>0 | Eq(Sum(x[i]/x[i], i), n)
x<t | Sum(x[i], i) < n*t
x=aw | Eq(x[J], a*w[J])
x>0 but last, x=a but last | Sum(x[short], short) + a > 0
sum x=0 | Eq(Sum((x[i] + a)**2, i), Sum(x[i]**2, i) + n*a**2)
| Eq((P*Q).T, Q.T*P.T)
| Eq(tr(P*Q), tr(Q*P))
| Eq(det(P*Q), det(P)*det(Q))
| Eq(det(f*P), f**n*det(P))
| Eq(p.T*P*o, tr(P*o*p.T))
| Eq(Sum(p[j]*o[j], j), p.T*o)
| Eq(Sum(P[j, j], j), tr(P))
| Eq(det(I + p*o.T), 1 + o.T*p)
| P.T*P >= 0
A inv, B inv | Eq((A*B).inv(), B.inv()*A.inv())
A inv | Eq(A.inv()*A*p, p)
A sym | Eq(p.T*A*o, o.T*A*p)
A idem | Eq((I - A)**2, I - A)
A psd | P.T*A*P >= 0
A pd | (A + p*p.T).inv() <= A.inv()
A pd | det(A) > 0
A pd | invertible(A + P*P.T)
A pd, u!=0 | u.T*A.inv()*u > 0
A pd, B>=A | p.T*B*p >= p.T*A*p
A pd, B pd | tr(A + B) > 0
B orth | Eq(norm2(B*p), norm2(p))
B orth | Eq(det(B*P*B.T), det(P))
Au=0 | Eq(u.T*A.T*p, 0)
u'v=0 | Eq(norm2(u + v), norm2(u) + norm2(v))
X rank | Eq(tr(X*(X.T*X).inv()*X.T), m)
X rank | X*(X.T*X).inv()*X.T <= I
| Eq(E(f*Y + Z), f*E(Y) + E(Z))
| Eq(Var(Y + Z), Var(Y) + Var(Z) + 2*Cov(Y, Z))
| Eq(E(Y**2), Var(Y) + E(Y)**2)
| Eq(Cov(P*z), P*Cov(z)*P.T)
| E(Y**2) >= E(Y)**2
U>0 | E(U*t) > 0
U,V | Eq(E(U*V), E(U)*E(V))
U,z | Eq(Cov(p.T*z, U), 0)
Ey=b | Eq(E(y[J]), b)
Ez=u, Cov z=I | Eq(E(z.T*P*z), tr(P) + u.T*P*u)
y | Eq(Var(Sum(x[i]*y[i], i)), Sum(x[i]**2*Var(y[i]), i))
y | Eq(Cov(y[J], y[K]), 0)
y,r | Eq(Cov(y[J], r[K]), 0)
y1,r1 | Eq(Cov(y[J], r[K]), 0)
Cov yi,ri | Eq(Cov(y[J], r[K]), 0)
equi | Eq(Cov(y[1], y[2]), Var(U))
| Eq(diff(f*h, a), diff(f, a)*h + f*diff(h, a))
| Eq(diff(a**3*x[1], a, at=b), 3*b**2*x[1])
| Eq(diff(log(t*exp(a)), a), 1)
| Eq(grad(u.T*B*u, u), (B + B.T)*u)
| Eq(diff(B*u, u), B)
| Eq(grad(tr(A*B), A), B.T)
| Eq(diff(Var(a*U + V), a), 2*Cov(U, a*U + V))
A inv | Eq(diff((t*A).inv(), t), -A.inv()/t**2)
c=2a | Eq(diff(c*a, a), c)
c=2a | Eq(diff(c, a), 2)
c=bb, ab=1 | Eq(diff(c, a), 0)
EU=a | Eq(diff(E(U), a), 0)
v-Au=e | Eq(grad(norm2(e), u), 0)
e=v-Au | Eq(grad(norm2(e), u), -2*A.T*e)
| Eq(blocks([[P, p], [o.T, f]])*stack(u, h), stack(P*u + p*h, o.T*u + f*h))
| Eq(blocks([[P, X], [X.T, eye(m)]]).T, blocks([[P.T, X], [X.T, eye(m)]]))
| Eq(tr(blocks([[f, p.T], [o, P]])), f + tr(P))
| Eq(stack(p, g).T*stack(g, o), g.T*g + p.T*o)
| Eq(stack(p, f)[J], p[J])
| Eq(stack(f, p)[i + 1], p[i])
| Eq(ones(n + m).T*stack(p, g), ones(n).T*p + ones(m).T*g)
| Eq(Cov(stack(z, U)), blocks([[Cov(z), Cov(z, U)], [Cov(U, z), Var(U)]]))
| Eq(det(grid([[f, h], [a, b]])), f*b - h*a)
A inv | Eq(det(blocks([[A, p], [o.T, f]])), det(A)*(f - o.T*A.inv()*p))
A inv, B inv | Eq(blocks([[A, P], [0, B]]).inv()*stack(p, 0*p), stack(A.inv()*p, 0*p))
A pd, B pd | blocks([[A, 0], [0, B]]) > 0
A pd | blocks([[A, p], [p.T, p.T*A.inv()*p + t]]) > 0
[X u] rank | u.T*(I - X*(X.T*X).inv()*X.T)*u > 0
""".strip().splitlines()


class Writer:
    def __init__(self, rng):
        self.rng = rng

    def grown(self, kind, depth):
        if not depth or self.rng.random() < 0.3:
            return self.rng.choice(LEAVES[kind])
        parts = {name: lambda name=name: self.grown(name, depth - 1) for name in GROWTH}
        parts["L"] = lambda: self.rng.choice(LIMITS)
        return eval(self.rng.choice(GROWTH[kind].split("; ")), globals() | parts)

    def filled(self, law):
        rng, kinds = self.rng, dict(zip("fhpoPQYZ", "SSVVMMRR", strict=True))
        places = {name: self.grown(kind, rng.choice([0, 0, 1, 2])) for name, kind in kinds.items()}
        places |= {"lo": rng.choice(LIMITS[:5]), "hi": chain(rng.choice(LIMITS[3:])).start}
        places |= {name: rng.choice([1, 2, i, j, j, n, i + 1]) for name in "JK"}
        return eval(law, globals() | places)

    def damaged(self, tree):
        """The tree with one part changed for another of the same shape."""
        rng = self.rng
        inner = {"let": 1, "sum": 1, "product": 1, "diag": 1, "diff": 1, "entry": 1, "pow": 1}
        leaf = tree.op in ("matrix", "item", "index", "eye", "ones", "zeros", "unit")
        if tree.args and not leaf and rng.random() < 0.7:
            args, at = list(tree.args), rng.randrange(inner.get(tree.op, len(tree.args)))
            args[at] = self.damaged(args[at])
            return node(tree.op, *args, data=tree.data)
        options = [
            -tree,
            2 * tree,
            *(old for group in LEAVES.values() for old in rng.sample(group, 1)),
        ]
        options += [tree.T] * 3 + list(tree.args[:1] if not leaf else ()) * 3
        if tree.op in ("add", "sub"):
            options += [node("sub" if tree.op == "add" else "add", *tree.args)] * 3
        if tree.op == "mul" and tree.args[0].shape == tree.args[1].shape == tree.shape:
            options += [tree.args[1] * tree.args[0]] * 3
        return rng.choice(
            [new for new in options if new.shape == tree.shape and new != tree]
            or [tree + I[1, 1] * tree]
        )


def statement(seed):
    """A claim, and the names of its hypotheses."""
    rng = Random(seed)
    writer, (needed, law) = Writer(rng), LAWS[seed % len(LAWS)].split("| ", 1)
    claim, names = writer.filled(law), [name.strip() for name in needed.split(", ") if name]
    kind, sides = claim.kind, list(claim.args)
    if rng.random() < 0.25 and len(sides) == 2 and sides[0].is_scalar:
        extra = writer.grown("S", 1)
        sides = rng.choice([[side + extra for side in sides], [side * extra for side in sides]])
    match rng.choice(["none", "none", "none", "side", "side", "hypothesis", "hypothesis", "sign"]):
        case "side":
            at = rng.randrange(len(sides))
            sides[at] = writer.damaged(sides[at])
        case "hypothesis" if names:
            name = names.pop(rng.randrange(len(names)))
            names += [rng.choice(WEAKER[name])] if name in WEAKER else []
        case "sign" if len(sides) == 2 and sides[0].shape[0] == sides[0].shape[1]:
            kind = rng.choice(["=", "<", "<=", ">", ">=", "!="])
    names += rng.sample(sorted(HYPOTHESES), rng.choice([0, 0, 1, 2]))
    return Fact(kind, tuple(sides)), list(dict.fromkeys(names))


def hypotheses(names):
    return [fact() if callable(fact) else fact for fact, _ in map(HYPOTHESES.get, names)]


class World:
    """Values for all symbols. If ``moving``, a symbol follows what it is equated to."""

    terms = range(5)  # the subscripts that a random sequence has

    def __init__(self, seed, names, moving=False, values=()):
        self.seed, self.moving, self.values, self.known = seed, moving, dict(values), {}
        self.formulas = {}
        for name in Random(seed).sample(names, len(names)):
            fact, formulas = HYPOTHESES[name]
            equates = getattr(fact, "kind", None) == "="
            self.formulas |= {old.data: (new, equates) for old, new in formulas.items()}

    def symbol(self, tree, numbers, point):
        name = tree.data[0]
        subscripts, shape = (numbers, (1, 1)) if tree.op == "item" else ((), numbers or (1, 1))
        formula, equates = self.formulas.get(tree.data, (None, False))
        point = point if self.moving and equates else oracle.Point(self, point.outcome)
        if isinstance(formula, tuple):
            first, last = (point(chain(end).start)[0][0] for end in formula[:2])
            formula = formula[2] if first <= subscripts[0] <= last else None
            point = point.where(s, [[Fraction(subscripts[0])]])
        if (shown := name + "".join(f"_{{{at}}}" for at in subscripts)) in self.values:
            return self.values[shown]
        if isinstance(formula, Expr):
            return point(formula)

        def number(*place):
            rng = Random(f"{self.seed} {name} {place}")
            if "random" in tree.data[1]:
                value = _random_number(name, place[0], formula == "own", point.outcome, rng)
                return value * (2 if self.seed % 3 == 2 else 1)
            return _number(tree.data[1], rng)

        return [[number(*subscripts, at, to) for to in range(shape[1])] for at in range(shape[0])]


def _number(flags, rng):
    if "integer" in flags:
        signed = {"positive": [1, 1, 2, 2, 3], "nonnegative": range(4)}
        return Fraction(rng.choice(signed.get(flags[0], range(-3, 4))))
    number = Fraction(rng.randint(-3, 3), rng.choice([1, 1, 1, 2, 4]))
    return (abs(number) or Fraction(1, 8)) if "positive" in flags else number


def _random_number(name, at, alone, outcome, rng):
    """Walsh functions are uncorrelated. Each number has its own, and may borrow some others."""
    if at not in (range(3) if name[0] == "z" else World.terms):
        raise oracle.TooHard
    weights = [({"y": 1, "r": 6, "z": 11, "U": 14, "V": 15}[name[0]] + at, 1)]
    if not alone:
        weights += [(15, rng.randint(-2, 2)), (rng.randint(1, 15), rng.randint(-2, 2))]
    noise = sum(weight * (-1) ** (walsh & outcome).bit_count() for walsh, weight in weights)
    return Fraction(rng.randint(-2, 2) + noise)
