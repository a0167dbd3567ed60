"""Running a notebook for outputs that will be published, as stored or as built."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from statlib.text import SETTING


def code_of(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def run_notebook(
    notebook: NotebookNode,
    language: str,
    folder: Path,
    environment: Mapping[str, str] | None = None,
    **options: Any,
) -> None:
    """Fill in its outputs, explorers' frames included. `options` go to nbclient."""
    from nbclient import NotebookClient

    from statlib.course.explorer import STATIC_SETTING

    client = NotebookClient(
        notebook,
        coalesce_streams=True,
        store_widget_state=False,
        extra_arguments=["--log-level=ERROR"],
        resources={"metadata": {"path": str(folder)}},
        **options,
    )
    settings = {SETTING: language, STATIC_SETTING: "1", **(environment or {})}
    client.execute(env=os.environ | settings, cleanup_kc=True)
