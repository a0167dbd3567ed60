"""Explorers: a figure that follows one or two sliders.

In JupyterLab the figure is drawn again at every move. A static site has no kernel, so with
``STATLIB_STATIC=1`` every position is drawn beforehand and stored in the cell's output.
"""

import base64
import html
import itertools
import math
import os
from collections.abc import Callable, Iterable
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import statlib.course.explorer_frames as frames

if TYPE_CHECKING:
    import ipywidgets

STATIC_SETTING = "STATLIB_STATIC"
# The frames go in the output's metadata, which nbval does not compare.
METADATA_KEY = "statlib_explorer"
MAX_FRAMES = 125


class Slider:
    """Positions from `start` to `stop` inclusive, `step` apart, opening at `value`.

    >>> Slider(0, 0.3, step=0.1).values
    (0.0, 0.1, 0.2, 0.3)
    >>> Slider.of([2, 5, 30], value=5, label="n")
    Slider.of([2, 5, 30], value=5, label='n')
    """

    def __init__(
        self,
        start: float,
        stop: float,
        step: float = 1,
        *,
        value: float | None = None,
        label: str = "",
    ) -> None:
        if not (math.isfinite(stop - start) and start < stop and 0 < step < math.inf):
            raise ValueError(
                f"A slider needs start < stop and step > 0; got {start}, {stop}, step={step}."
            )
        count = math.floor((stop - start) / step + 1e-9) + 1
        _check_frame_count(count)
        # In decimals, so that three steps of 0.1 make 0.3.
        first, gap = Decimal(str(start)), Decimal(str(step))
        exact = [first + i * gap for i in range(count)]
        kind = float if isinstance(start + step, float) else int
        self._place([kind(x) for x in exact], value, label)
        if all(len(str(x)) <= 8 for x in exact):  # 0.50 beside 0.45, so the text stays still
            self.texts = tuple(f"{x:f}".replace("-", "−") for x in exact)

    @classmethod
    def of(cls, values: Iterable[Any], *, value: Any = None, label: str = "") -> Self:
        """A slider over listed positions: unevenly spaced numbers, or words."""
        slider = cls.__new__(cls)
        slider._place([v.item() if hasattr(v, "item") else v for v in values], value, label)
        return slider

    def _place(self, values: list[Any], value: Any, label: str) -> None:
        if len(values) < 2:
            raise ValueError(f"A slider needs at least two positions; got {values}.")
        self.values = tuple(values)
        self.texts = tuple(map(_text, values))
        self.label = label
        matches = [i for i, v in enumerate(values) if value is None or _same(v, value)]
        if not matches:
            raise ValueError(f"value={value!r} is not a position of the slider: {values}.")
        self.opening = matches[0]

    def __repr__(self) -> str:
        texts = self.texts
        return f"Slider.of([{', '.join(texts)}], value={texts[self.opening]}, label={self.label!r})"


def explore(draw: Callable[..., object], /, *, alt: str, **sliders: Slider) -> None:
    """Show the figure that `draw` makes, with a slider for each of its arguments.

    `draw` makes one matplotlib figure and does not show it. If it returns a string, that is
    shown under the sliders as a read-out. `alt` describes the figure to those who cannot see it.
    """
    from IPython.display import display

    _check_definition(alt, sliders)
    opening = {name: slider.values[slider.opening] for name, slider in sliders.items()}
    still = frames.render(draw, opening, "png")
    # nbval compares this text, so a changed slider or read-out fails until outputs are stored anew.
    summary = [alt, *(f"{name}={slider!r}" for name, slider in sliders.items()), still.readout]
    data: dict[str, Any] = {
        "text/plain": "\n".join(summary).strip(),
        "image/png": base64.b64encode(still.image).decode("ascii"),
    }
    metadata: dict[str, Any] = {"image/png": {"width": still.width, "alt": alt}}
    if os.environ.get(STATIC_SETTING) == "1":
        metadata[METADATA_KEY] = _every_frame(draw, alt, sliders)
    else:
        _try_the_ends(draw, sliders)
        widget = _live_widget(draw, alt, sliders, still)
        # Spelt out, because the ipywidgets 7 of Colab has no `_repr_mimebundle_`.
        view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        data["application/vnd.jupyter.widget-view+json"] = view
    display(data, metadata=metadata, raw=True)


def _check_definition(alt: str, sliders: dict[str, Slider]) -> None:
    if not alt.strip():
        raise ValueError("alt must describe the figure, for readers who cannot see it.")
    if len(sliders) not in (1, 2):
        raise ValueError(f"An explorer has one or two sliders; got {len(sliders)}.")
    for name, slider in sliders.items():
        if not isinstance(slider, Slider):
            raise TypeError(f"{name} must be a Slider(...) or Slider.of([...]); got {slider!r}.")
    _check_frame_count(math.prod(len(slider.values) for slider in sliders.values()))


def _check_frame_count(count: int) -> None:
    if count > MAX_FRAMES:
        raise ValueError(
            f"That makes {count} frames, and an explorer has at most {MAX_FRAMES}; "
            "take larger steps."
        )


def _settings(choices: dict[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """Every combination of the choices, the last varying fastest."""
    return [dict(zip(choices, row, strict=True)) for row in itertools.product(*choices.values())]


def _try_the_ends(draw: Callable[..., object], sliders: dict[str, Slider]) -> None:
    """Errors hide at the ends of a range: raise them now, not in a reader's hands."""
    for setting in _settings({name: (s.values[0], s.values[-1]) for name, s in sliders.items()}):
        with frames.drawn(draw, setting):
            pass


def _every_frame(
    draw: Callable[..., object], alt: str, sliders: dict[str, Slider]
) -> dict[str, Any]:
    settings = _settings({name: slider.values for name, slider in sliders.items()})
    return {
        "alt": alt,
        "sliders": [
            {"label": slider.label or name, "texts": list(slider.texts), "opening": slider.opening}
            for name, slider in sliders.items()
        ],
        "frames": frames.pack([frames.render(draw, setting, "svg") for setting in settings]),
    }


def _live_widget(
    draw: Callable[..., object], alt: str, sliders: dict[str, Slider], still: frames.Frame
) -> "ipywidgets.VBox":
    import ipywidgets

    picture, readout = ipywidgets.HTML(), ipywidgets.HTML()
    controls = {
        name: ipywidgets.SelectionSlider(
            options=list(zip(slider.texts, slider.values, strict=True)),
            index=slider.opening,
            description=slider.label or name,
            style={"description_width": "initial"},
            layout={"width": f"min(100%, {still.width}px)"},
        )
        for name, slider in sliders.items()
    }

    def show(frame: frames.Frame) -> None:
        source = "data:image/png;base64," + base64.b64encode(frame.image).decode("ascii")
        picture.value = f'<img src="{source}" alt="{html.escape(alt)}" width="{frame.width}">'
        readout.value = html.escape(frame.readout)

    def redraw(_change: object) -> None:
        try:
            show(frames.render(draw, {name: c.value for name, c in controls.items()}, "png"))
        except Exception as error:  # JupyterLab would hide it in its log and keep the old picture
            picture.value = ""
            readout.value = html.escape(f"{type(error).__name__}: {error}")

    show(still)
    for control in controls.values():
        control.observe(redraw, "index")
    return ipywidgets.VBox([picture, *controls.values(), readout])


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}".replace("-", "−") if abs(value) < 1000 else f"{value:.0f}"
    return str(value)


def _same(position: Any, value: Any) -> bool:
    if isinstance(position, Real) and isinstance(value, Real):
        return math.isclose(position, value)
    return position == value
