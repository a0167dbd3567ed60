"""Build one edition. Sphinx has global state, so each edition gets a process of its own."""

import gc
import json
import sys
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

if __name__ == "__main__":
    gc.set_threshold(50_000)  # document trees are many small objects that stay alive
    root, out, doctrees, settings = sys.argv[1:]
    status = build_sphinx(
        Path(root),
        Path(out),
        doctreedir=Path(doctrees),
        noconfig=True,
        path_config=Path(root, "_config.yml"),
        confoverrides=json.loads(settings) | {"latex_individualpages": False},
        use_external_toc=False,
        warningiserror=True,
        keep_going=True,
        quiet=True,
    )
    sys.exit(status != 0)
