"""The font of every figure, and its colours, from Okabe and Ito's colour-blind-safe palette."""

from pathlib import Path

FONT = Path(__file__).parent / "course" / "fonts" / "NotoSansSC-subset.ttf"  # has Chinese

DATA = "#7a7a7a"  # grey: what was observed
ESTIMATE = "#0072b2"  # blue: what was computed from it
TRUTH = "#000000"  # black, drawn dashed: what a simulation was built from
BROKEN = "#d55e00"  # orange, with a marker of its own: a broken assumption
SERIES = (ESTIMATE, BROKEN, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # groups and classes
