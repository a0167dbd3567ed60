"""Writing a file so that no reader ever sees half of it."""

import tempfile
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Write all or nothing: programs run side by side, and get interrupted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(content)
        draft.replace(path)
