"""A derivation as HTML, Markdown and plain text.

In the HTML each formula is inline mathematics, so that it can break across lines, and a reason
drops below its formula when the page is narrow. The styles are inline because a notebook has no
style sheet of ours.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from statlib._base.prose import as_html, math_html
from statlib.proof import facts
from statlib.proof.expr import ZERO, Expr, Fact, walk
from statlib.proof.step import Step
from statlib.proof.tex import UNBROKEN, sign, width
from statlib.text import say

SHORT = 9  # a left side of at most so many symbols shares its line with the first step

_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}
_SIGNS |= {"nonzero": "!="}
_NOTE = "font-size:0.85em;line-height:1.6"
_HANG = '<span style="margin-left:-1.6em"></span>'
_FORMULA = "flex:999 1 auto;min-width:min(17em,100%);overflow-x:auto;overflow-y:hidden"


class Line(NamedTuple):
    """A statement and its reason, as text with formulas between dollar signs."""

    statement: str
    reason: str
    mark: str


def context(steps: Sequence[Step], given: Sequence[Fact]) -> list[str]:
    """The hypotheses and the abbreviations, each as a sentence if there are any."""
    return _labelled(*hypotheses_and_names(_sides(steps), given))


def _labelled(*lists: str) -> list[str]:
    labels = say("Given: {}.", "条件：{}。"), say("Notation: {}.", "记号：{}。")
    return [label.format(items) for label, items in zip(labels, lists, strict=True) if items]


def _sides(steps: Sequence[Step]) -> list[Expr]:
    return [side for step in steps for side in step.claim.args]


def hypotheses_and_names(shown: Sequence[Expr], given: Sequence[Fact]) -> tuple[str, str]:
    """Signs that symbols were declared with count among the hypotheses."""
    trees = [*shown, *(side for fact in given for side in fact.args)]
    signed: dict[Any, Fact] = {}
    names: dict[Any, Fact] = {}
    for tree in walk(trees):
        if tree.op == "let" and tree.data[0] != r"\Phi":  # which every reader knows
            known = names.get(tree.data)
            if known is None or (_is_general(tree) and not _is_general(known.args[0])):
                names[tree.data] = facts.Eq(tree, tree.args[0])
        is_real = tree.op in ("symbol", "item") and "integer" not in tree.data[1]
        if is_real and (flag := facts.sign_flag(tree)):
            signed.setdefault(tree.data, Fact(_SIGNS[flag], (tree, ZERO)))
    hypotheses = [repr(fact) + for_every(fact.indices) for fact in (*given, *signed.values())]
    joint = say("; ", "；")
    return joint.join(hypotheses), joint.join(map(repr, names.values()))


def _is_general(name: Expr) -> bool:
    return all(arg.op in ("symbol", "matrix", "index") for arg in name.args[1:])


def for_every(indices: Sequence[Expr]) -> str:
    names = ", ".join(index.tex for index in indices)
    return say(f" for every ${names}$", f"（对所有 ${names}$）") if names else ""


def _is_chain(steps: Sequence[Step]) -> bool:
    return bool(steps) and steps[0].claim.kind in facts.RELATIONS


def _right(step: Step) -> str:
    left, right = step.claim.args
    return f"{sign(step.claim.kind, left)} {right.tex}"


def _reason(step: Step | Line) -> str:
    note = say(" (argued in the text)", "（论证见正文）") if step.mark == "prose" else ""
    return (step.reason + note).strip()


def _checked(steps: Sequence[Step | Line]) -> int:
    return sum(step.mark == "proved" for step in steps)


def _legend() -> str:
    return say("checked symbolically", "已通过符号验证")


def text(steps: Sequence[Step], given: Sequence[Fact]) -> str:
    lines = [steps[0].claim.args[0].tex] if _is_chain(steps) else []
    for step in steps:
        formula = _right(step) if _is_chain(steps) else repr(step.claim)
        lines.append(f"  {formula}    [{step.mark}] {step.reason}".rstrip())
    return "\n".join(lines + context(steps, given))


def markdown(steps: Sequence[Step], given: Sequence[Fact]) -> str:
    if _is_chain(steps):
        rows = [rf"&{_right(step)} && ({k})" for k, step in enumerate(steps, 1)]
        body = steps[0].claim.args[0].tex + " \\\\\n".join(rows)
        shown = f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$"
    else:
        shown = " ".join(repr(step.claim) for step in steps)
    reasons = [f"{k}. {'✓ ' * (s.mark == 'proved')}{_reason(s)}" for k, s in enumerate(steps, 1)]
    legend = [f"✓ {_legend()}"] * bool(_checked(steps))
    return "\n\n".join([shown, "\n".join(reasons), *context(steps, given), *legend])


def _prose(words: str) -> str:
    """Text with formulas between dollar signs, as HTML. A short formula stays on one line."""
    return as_html(
        " ".join(words.split()),
        lambda tex: math_html(f"{{{tex}}}" if width(tex) <= UNBROKEN else tex),
    )


def _large(words: str) -> str:
    """The same text, with its fractions at full size."""
    return re.sub(r"\$([^$]+)\$", r"$\\displaystyle \1$", words)


def _tick(shown: bool) -> str:
    label = f' role="img" title="{_legend()}" aria-label="{_legend()}"' if shown else ""
    style = "flex:none;width:1.3em;color:#22935b;font-weight:bold"
    return f'<span{label} style="{style}">{"✓" if shown else "&nbsp;"}</span>'


def _row(formula: str, step: Step | Line, lead: str = "") -> str:
    return (
        f'<div class="step" data-status="{step.mark}" style="display:flex;align-items:baseline">'
        f'{lead}<div style="flex:1;min-width:0;display:flex;flex-wrap:wrap;align-items:baseline">'
        f'<div style="{_FORMULA};padding:0.35em 0">{formula}</div>'
        f'<div style="flex:1 1 16em;display:flex;margin-left:1.6em;{_NOTE}">'
        f'{_tick(step.mark == "proved")}<span style="opacity:0.8">{_prose(_reason(step))}</span>'
        "</div></div></div>"
    )


def _chain(steps: Sequence[Step]) -> str:
    left = steps[0].claim.args[0].tex
    head = math_html(rf"\displaystyle {left}")
    short = width(left) <= SHORT and not re.search(r"\\(sum|prod|begin)", left)
    rows = [] if short else [f'<div style="{_FORMULA};padding:0.35em 0">{head}</div>']
    for at, step in enumerate(steps):
        # An invisible copy of the left side lines the relation signs up.
        lead = math_html(rf"\displaystyle \hphantom{{{left}}}") if at else head
        lead = f'<div style="flex:none;min-width:0.8em">{lead if short else ""}</div>'
        relation = sign(step.claim.kind, step.claim.args[0])
        # The braces keep the sign with what follows it; later lines hang under the first term.
        right = math_html(
            rf"\displaystyle {{{{}} {relation} {{}}}} \mathopen{{}} {step.claim.args[1].tex}"
        )
        rows.append(_row(f'<div style="padding-left:1.6em">{_HANG}{right}</div>', step, lead))
    return "".join(rows)


def html(steps: Sequence[Step], given: Sequence[Fact]) -> str:
    rows = _chain(steps) if _is_chain(steps) else ""
    rows = rows or "".join(_row(_prose(repr(step.claim)), step) for step in steps)
    return _framed(rows, steps, *hypotheses_and_names(_sides(steps), given))


def _framed(rows: str, steps: Sequence[Step | Line], hypotheses: str, names: str) -> str:
    if hypotheses:
        line = _prose(say(f"Given: {hypotheses}.", f"条件：{hypotheses}。"))
        rows = f'<div style="opacity:0.85;{_NOTE}">{line}</div>{rows}'
    only = (
        say("ticked steps only: ", "仅限带对勾的步骤：") if _checked(steps) < len(steps) else "✓ "
    )
    footer = only + _legend() if _checked(steps) else ""
    if names:
        summary = " · ".join(filter(None, [footer, say("notation", "记号")]))
        footer = (
            f'<details><summary style="cursor:pointer">{summary}</summary>{_prose(names)}</details>'
        )
    return (
        f'<div class="derivation" data-steps="{len(steps)}" data-checked="{_checked(steps)}" '
        'style="margin:0.6em 0;max-width:52em;width:100%;text-align:left">'
        f'{rows}<div style="opacity:0.7;font-size:0.78em;line-height:2">{footer}</div></div>'
    )


def bundle(steps: Sequence[Step], given: Sequence[Fact]) -> tuple[dict[str, str], dict[str, Any]]:
    """A notebook output's data and metadata."""
    forms = {"text/html": html, "text/markdown": markdown, "text/plain": text}
    counts = {"steps": len(steps), "checked": _checked(steps)}
    return {kind: write(steps, given) for kind, write in forms.items()}, {"statlib_proof": counts}


@dataclass(frozen=True)
class Sheet:
    """Statements that were drawn by rules, one to a line, in the style of a derivation."""

    lines: tuple[Line, ...]
    hypotheses: str
    names: str
    rules: tuple[str, ...]

    def text(self) -> str:
        rows = [f"  {line.statement}    [{line.mark}] {line.reason}" for line in self.lines]
        return "\n".join(rows + _labelled(self.hypotheses, self.names))

    def markdown(self) -> str:
        rows = "\n".join(
            f"{k}. {line.statement} — {'✓ ' * (line.mark == 'proved')}{line.reason}"
            for k, line in enumerate(self.lines, 1)
        )
        legend = [f"✓ {_legend()}"] * bool(_checked(self.lines))
        return "\n\n".join([rows, *_labelled(self.hypotheses, self.names), *legend])

    def html(self) -> str:
        rows = "".join(_row(_prose(_large(line.statement)), line) for line in self.lines)
        return _framed(rows, self.lines, self.hypotheses, self.names)

    def bundle(self) -> tuple[dict[str, str], dict[str, Any]]:
        """A notebook output's data and metadata. An assumption that is quoted is not a step."""
        data = {"text/html": self.html(), "text/markdown": self.markdown()}
        counts = dict.fromkeys(("steps", "checked"), _checked(self.lines))
        metadata = {"statlib_proof": counts, "statlib_rules": list(self.rules)}
        return data | {"text/plain": self.text()}, metadata
