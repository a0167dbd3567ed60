"""An explorer's stored output as part of a page: a still, sliders, and frames fetched later."""

import json
from pathlib import Path
from xml.etree import ElementTree

from nbformat import NotebookNode

from statlib.course.explorer import METADATA_KEY
from statlib.course.explorer_frames import PIXELS_PER_INCH, unpack
from statlib_tools.publish.browser.files import TEMPLATES, add_file

POINTS_PER_INCH = 72


def is_explorer(output: NotebookNode) -> bool:
    """Whether a cell's output holds an explorer's frames."""
    return METADATA_KEY in output.get("metadata", {})


def explorer_html(output: NotebookNode, folder: Path, root: str) -> str:
    """Write the explorer's files into `folder`, and return its HTML."""
    explorer = output["metadata"][METADATA_KEY]
    opening = 0
    for slider in explorer["sliders"]:
        opening = opening * len(slider["texts"]) + slider["opening"]
    still, readout = unpack(explorer["frames"])[opening]
    *_, width, height = ElementTree.fromstring(still).attrib["viewBox"].split()
    script = f"document.currentScript.frames = {json.dumps(explorer['frames'])};"
    frames = add_file(folder, "explorers/frames.js", script.encode("ascii"))
    return TEMPLATES.get_template("explorer.html").render(
        alt=explorer["alt"],
        sliders=explorer["sliders"],
        readout=readout,
        still=root + add_file(folder, "explorers/still.svg", still.encode("utf-8")),
        frames=root + frames,
        width=round(float(width) * PIXELS_PER_INCH / POINTS_PER_INCH),
        height=round(float(height) * PIXELS_PER_INCH / POINTS_PER_INCH),
    )
