"""What is proved is true and what is refuted is false, by an evaluator of its own.

For a longer run, with its counts:

    STATLIB_SEEDS=1000:5000 pytest -s tests/proof/test_random_claims.py
"""

import os
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import pytest
from proof import oracle, statements
from proof.statements import World

from statlib.proof.verdict import check

FIRST, LAST = map(int, os.environ.get("STATLIB_SEEDS", f"0:{2 * len(statements.LAWS)}").split(":"))


def findings(claim, names, tries, moving=False, values=()):
    """What the claim comes to, in each world where the hypotheses hold."""
    given = statements.hypotheses(names)
    for seed in range(tries):
        world = World(seed, names, moving, values)
        with suppress(oracle.TooHard, oracle.NoValue, RecursionError):
            if all(oracle.holds(fact, world) for fact in given):
                yield oracle.judge(claim, world)


def as_fractions(counterexample):
    for name, value in counterexample.items():
        rows = value.tolist() if hasattr(value, "tolist") else [[value]]
        if all(entry.is_Rational for row in rows for entry in row):
            yield name, [[Fraction(entry.p, entry.q) for entry in row] for row in rows]


def examine(claim, names):
    """The checker's verdict, and the evaluator's: "agreed", "untested" or "WRONG"."""
    try:
        verdict = check(claim, statements.hypotheses(names))
    except ValueError as error:
        consistent = "contradict" in str(error) and any(findings(claim, names, 40))
        return "refused", "WRONG" if consistent else "agreed"
    # A derivative may hold the other symbols fixed or let them follow: both readings must agree.
    readings = [False, True] if "partial" in repr(claim) or "nabla" in repr(claim) else [False]
    if verdict.status == "proved":
        found = {f for moving in readings for f in islice(findings(claim, names, 40, moving), 10)}
        wrong = found & {"false", "lopsided"}
        return "proved", "WRONG" if wrong else "agreed" if "true" in found else "untested"
    if verdict.status == "refuted":
        values = list(as_fractions(verdict.counterexample))
        for moving in readings:
            if "false" in findings(claim, names, 3, moving, values * (not moving)):
                continue
            if "false" not in findings(claim, names, 300, moving):
                held = Counter(findings(claim, names, 300, moving))["true"]
                return "refuted", "WRONG" if held >= 30 else "untested"
        return "refuted", "agreed"
    return "unproved", "false" if "false" in islice(
        findings(claim, names, 20), 6
    ) else "perhaps true"


@pytest.mark.slow
def test_verdicts_agree_with_exact_evaluation():
    counts, wrong = Counter(), []
    for seed in range(FIRST, LAST):
        claim, names = statements.statement(seed)
        status, opinion = examine(claim, names)
        counts[status, opinion] += 1
        if opinion == "WRONG":
            wrong.append(f"Seed {seed} is {status}: {claim} given {names}")
    print(*sorted(counts.items()), sep="\n")
    assert not wrong, "\n".join(wrong)
    assert counts["proved", "agreed"] > (LAST - FIRST) / 3
    assert counts["refuted", "agreed"] > (LAST - FIRST) / 6


@pytest.mark.parametrize(
    ("law", "names", "expected"),
    [
        ("Eq(Cov(y[2], r[1]), 0)", ["Cov y1,r1"], "false"),
        ("Eq(Cov(y[2], r[1]), 0)", ["y,r"], "true"),
        ("Eq(grad(norm2(e), u), -2*A.T*e)", ["e=v-Au"], "true"),
        ("Sum(1, i, before) > 0", [], "false"),
        ("Eq(x[i]/x[i] + 1/x[j], 1 + 1/x[j])", [], "lopsided"),
        ("Eq(diff(diff(log(t)*t**2, t), t), 2*log(t) + 3)", [], "true"),
    ],
)
def test_the_evaluator_knows_these(law, names, expected):
    found = set(findings(eval(law, vars(statements)), names, 30, moving=True)) - {"silent"}
    assert found - {"true"} == {expected} - {"true"} and expected in found
