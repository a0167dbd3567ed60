"""The reader's language: every label and message in the course goes through `say`."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LANGUAGES = ("en", "zh")
SETTING = "STATLIB_LANG"  # the language that a process starts in; set it for a child process
HAN = "\u3400-\u9fff"  # the Chinese characters, as a range for a regular expression
CHINESE = re.compile(f"[{HAN}]")

# A notebook's choice must outlast its cell and reach every thread, so it is not in the context.
_everywhere = "zh" if os.environ.get(SETTING, "").lower().startswith("zh") else "en"
_in_block: ContextVar[str | None] = ContextVar("language", default=None)


def language() -> str:
    """The language in force: "en" (the default) or "zh"."""
    return _in_block.get() or _everywhere


def set_language(code: str) -> None:
    """Write labels and messages in English ("en") or Chinese ("zh") from now on."""
    global _everywhere
    if _in_block.get():
        _in_block.set(_known(code))
    else:
        _everywhere = _known(code)


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Use a language inside a ``with`` block only. Other threads keep theirs."""
    before = _in_block.set(_known(code))
    try:
        yield
    finally:
        _in_block.reset(before)


def say(en: str, zh: str) -> str:
    """The wording for the language in force.

    >>> with speaking("zh"):
    ...     say("residual", "残差")
    '残差'
    """
    return zh if language() == "zh" else en


def _known(code: str) -> str:
    if code not in LANGUAGES:
        raise ValueError(f"The language must be 'en' or 'zh'; got {code!r}.")
    return code
