r"""Laws, independence and events, by rules whose side conditions the prover checks.

`statements` says things and `model` assumes them. The rules of `normal` and `events` draw
conclusions, each through an `Inference` of the `kernel`, and `rulebook` names the theorems that
justify them. See docs/authors/proofs.md.

>>> from statlib.proof import scalar
>>> z = scalar("z", random=True)
>>> print(linear_map(2 * z + 1, N(1, 4), assume(follows(z, N(0, 1)))).statement)
$2 z + 1 \sim N(1, 4)$
"""

from statlib.proof.laws.events import complement, equivalent, probability, union_bound
from statlib.proof.laws.kernel import Conclusion, assumed, show
from statlib.proof.laws.model import Model, assume
from statlib.proof.laws.normal import (
    chi_square_sum,
    f_ratio,
    functions_of,
    independent,
    linear_map,
    mahalanobis,
    projection,
    studentised_range,
    t_ratio,
)
from statlib.proof.laws.statements import (
    F,
    N,
    Phi,
    RuleError,
    between,
    chance,
    chi2,
    follows,
    q,
    t,
    upper,
)

__all__ = [
    "Conclusion",
    "F",
    "Model",
    "N",
    "Phi",
    "RuleError",
    "assume",
    "assumed",
    "between",
    "chance",
    "chi2",
    "chi_square_sum",
    "complement",
    "equivalent",
    "f_ratio",
    "follows",
    "functions_of",
    "independent",
    "linear_map",
    "mahalanobis",
    "probability",
    "projection",
    "q",
    "show",
    "studentised_range",
    "t",
    "t_ratio",
    "union_bound",
    "upper",
]
