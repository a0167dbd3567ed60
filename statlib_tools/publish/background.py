"""The work behind ``statlib serve``, in a process of its own: one line of JSON for each step."""

import json
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from statlib.text import LANGUAGES, say, set_language
from statlib_tools.publish import build, workspace
from statlib_tools.publish.book import outputs
from statlib_tools.publish.book.contents import Book
from statlib_tools.publish.errors import BookError


def tell(kind: str, text: str) -> None:
    sys.stdout.write(json.dumps([kind, text]) + "\n")
    sys.stdout.flush()


def build_in_turn(book: Book, out: Path, first: str, folder: Path) -> None:
    report = partial(tell, "doing")
    workspace.provide_course(book, first, folder, report)
    out = build.prepare(book, out, report)
    for language in sorted(LANGUAGES, key=lambda language: language != first):
        outputs.run_all(book.pages, [language], report)
        english, chinese = {"en": ("English", "英文"), "zh": ("Chinese", "中文")}[language]
        report(say(f"Building the {english} edition", f"正在生成{chinese}版"))
        build.build_edition(book, out, language)
        tell("ready", language)
    build.finish(book, out, report)
    report(say("Both editions are ready.", "中英文两个版本都已就绪。"))


if __name__ == "__main__":
    root, out, language, folder = sys.argv[1:]
    set_language(language)
    with suppress(KeyboardInterrupt):
        try:
            build_in_turn(Book(Path(root)), Path(out), language, Path(folder))
        except (BookError, OSError) as error:
            tell("error", str(error))
