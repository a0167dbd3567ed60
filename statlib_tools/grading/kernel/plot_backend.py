"""The children's Matplotlib backend: a figure is shown as a PNG, as it is in Jupyter."""

import io
from contextlib import ExitStack

import matplotlib
import numpy as np
from IPython.display import display
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.pyplot import close, get_fignums
from matplotlib.pyplot import figure as numbered
from PIL import Image

from statlib.palette import FONT

CHINESE_FONTS = {
    *("SimHei", "SimSun", "KaiTi", "FangSong", "Microsoft YaHei", "DengXian"),
    *("Arial Unicode MS", "PingFang SC", "Heiti TC", "Songti SC", "STHeiti"),
}
FigureCanvas = FigureCanvasAgg
MOST_PIXELS = 1400  # along the longer side


def png(figure: Figure) -> bytes:
    figure.set_dpi(min(80, MOST_PIXELS / max(figure.get_size_inches())))
    canvas, file = FigureCanvasAgg(figure), io.BytesIO()
    with ExitStack() as stack:
        # Placing an axis's label means measuring all its ticks, even if the label is empty.
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            if not axis.get_label_text():
                stack.callback(setattr, axis, "_autolabelpos", getattr(axis, "_autolabelpos", True))
                axis._autolabelpos = False  # type: ignore[union-attr]
        canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    edges = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    if (edges == edges[0]).all():
        Image.fromarray(pixels).save(file, "png", compress_level=1)
    else:
        # Something runs off the canvas. Jupyter always fits the frame, but that draws twice.
        figure.savefig(file, format="png", dpi=figure.dpi, bbox_inches="tight")
    return file.getvalue()


def show(*args: object, **kwargs: object) -> None:
    figures = [numbered(number) for number in get_fignums()]
    close("all")
    for figure in figures:
        if figure.axes:
            display(figure)


def stand_in_for_the_students_computer() -> None:
    """Let a notebook ask for a window, or for its own system's Chinese font."""
    matplotlib.use = lambda *args, **kwargs: None
    fonts = font_manager.fontManager.ttflist
    for name in CHINESE_FONTS.difference(font.name for font in fonts):
        fonts.append(font_manager.FontEntry(str(FONT), name=name, size="scalable"))


stand_in_for_the_students_computer()
