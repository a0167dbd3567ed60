"""A stand-in for `google.colab`, made only if a notebook imports it."""

import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from statlib_tools.grading.kernel.foreign_paths import Files

DO_NOTHING = {
    "google": [],
    "google.colab": [],
    "google.colab.auth": ["authenticate_user"],
    "google.colab.data_table": ["enable_dataframe_formatter", "disable_dataframe_formatter"],
    "google.colab.drive": ["mount", "flush_and_unmount"],
    "google.colab.files": ["download", "view"],
    "google.colab.output": ["clear", "enable_custom_widget_manager", "no_vertical_scroll"],
}


class Uploaded(dict[str, bytes]):
    """Colab numbers a file that is uploaded twice, so it answers to such names too."""

    def __init__(self, files: Files, chosen: dict[str, Path]) -> None:
        super().__init__({name: path.read_bytes() for name, path in chosen.items()})
        self.files = files

    def __missing__(self, name: str) -> bytes:
        return (self.files.find(name) or Path(name)).read_bytes()


class Colab(MetaPathFinder, Loader):
    def __init__(self, files: Files) -> None:
        self.files = files
        self.chosen: list[str] = []  # what the cell's saved output says was uploaded
        sys.meta_path.append(self)  # last, so that another of Google's packages is still found

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in DO_NOTHING else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(dict.fromkeys(DO_NOTHING[module.__name__], lambda *_, **__: None))
        if module.__name__ == "google.colab.files":
            vars(module)["upload"] = self.upload

    def upload(self, target_dir: str = "") -> Uploaded:
        """The files that the student chose or, if that is not known, all that are here."""
        chosen = {name: self.files.find(name) or Path(name) for name in self.chosen}
        everything = {path.name: path for path in [*self.files.given, *self.files.own]}
        return Uploaded(self.files, chosen or everything)
