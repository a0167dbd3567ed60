"""The symbolic argument behind "proved".

Both sides are brought to a normal form that does not depend on the sizes. A scalar becomes a
rational function, in SymPy, of *atoms*: sums, traces, logarithms and so on. A matrix becomes a
polynomial in *letters* that do not commute, with such scalars as coefficients. Hypotheses
become rewriting rules and known signs. Nothing here ever tries numbers.

Start with `prover`, which has `hypotheses` learn what is given and `normalise` reduce each side.

- What is known: `workspace`, which holds the `rules`, the `signs` and the `order` of matrices.
- The normal forms: `scalars`, with `fractions` for their arithmetic, and `words`.
- One kind of operation each: `functions`, `forms`, `blocks`, `inverses`, `sums`, `moments` and
  `calculus`.
"""
