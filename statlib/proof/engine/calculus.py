"""Derivatives of trees, by the sum, product and chain rules."""

from statlib.proof import notation as write
from statlib.proof.engine.scalars import BeyondRules
from statlib.proof.expr import ONE, Expr, node, substitute, walk


def derivative(tree: Expr) -> Expr:
    """A ``diff`` tree as one without that operation at its top."""
    f, variable, point = tree.args
    if variable.is_scalar:
        return substitute(_along(f, variable, ONE), {variable: point})
    # The partial derivatives, put together with unit vectors. No name can clash with these.
    depth = sum(part.op == "diff" for part in walk([tree]))
    taken = {part.data for part in walk([tree]) if part.op == "index"}
    names = (f"k{depth}" + "'" * primes for primes in range(len(taken) + 2))
    fresh = [name for name in names if name not in taken]
    rows, columns = (write.index(fresh[at], variable.shape[at]) for at in (0, 1))
    direction, ranges = write.unit(rows), [rows]
    if variable.shape[1] != 1:
        direction, ranges = direction * write.unit(columns).T, [rows, columns]
    partial = _along(f, variable, direction)
    result = write.Sum(partial * (direction if f.is_scalar else direction.T), *ranges)
    return substitute(result, {variable: point})


def _along(tree: Expr, variable: Expr, direction: Expr) -> Expr:
    """The rate of change of the tree as the variable moves in this direction."""

    def d(part: Expr) -> Expr:
        return _along(part, variable, direction)

    if tree == variable:
        return direction
    if variable not in tree.free:
        return write.zeros(*tree.shape)
    match tree.op, tree.args:
        case "let" | "paren", (a, *_):
            return d(a)
        case "add" | "sub" | "neg" | "transpose" | "trace" | "grid", args:
            return node(tree.op, *map(d, args), data=tree.data)
        case "entry" | "sum" | "diag", (a, *rest) if all(variable not in r.free for r in rest):
            return node(tree.op, d(a), *rest)
        case "E", (a,) if "random" not in variable.data[1]:
            return write.E(d(a))
        case "Var" | "Cov", (a, *other) if "random" not in variable.data[1]:
            b = other[0] if other else a
            return write.Cov(d(a), b) + write.Cov(a, d(b))
        case "mul", (a, b):
            return d(a) * b + a * d(b)
        case "div", (a, b):
            return d(a) / b - a * d(b) / b**2
        case "inverse", (a,):
            return -(tree * d(a) * tree)
        case "det", (a,):
            return tree * write.tr(a.inv() * d(a))
        case "norm", (a,):
            return a.T * d(a) / tree
        case "log", (a,):
            return d(a) / a
        case "exp", (a,):
            return tree * d(a)
        case "call", (a,) if tree.data == "erf":
            return 2 * write.exp(-(a**2)) * d(a) / write.sqrt(write.pi)
        case "abs", (a,):
            return a * d(a) / tree
        case "sqrt", (a,) if a.is_scalar:
            return d(a) / (2 * tree)
        case "product", (a, *rest) if all(variable not in r.free for r in rest):
            return tree * node("sum", d(a) / a, *rest)
        case "diff", _:
            return d(derivative(tree))
        case "pow", (a, k) if a.op == "norm" and k.data == 2:
            return 2 * a.args[0].T * d(a.args[0])
        case "pow", (a, k) if a.is_scalar and variable in k.free:
            return tree * d(k * write.log(a))
        case "pow", (a, k) if a.is_scalar:
            return k * a ** (k - 1) * d(a)
        case "pow", (a, k) if k.op == "number" and k.data in range(1, 9):
            return d(a if k.data == 1 else a * a ** (k.data - 1))
        case "pow", (a, k) if k.op == "neg" and k.args[0].op == "number":
            return d(a.inv() ** k.args[0])
    raise BeyondRules(f"the derivative of ${tree}$")
