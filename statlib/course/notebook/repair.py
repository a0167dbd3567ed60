"""Making the most of a cell as it was typed: full-width punctuation, and lines that are broken."""

import re
from collections.abc import Iterator

from statlib.course.notebook.cells import statements

# What is not code: a comment, a line for IPython or the shell, a string. The curly quotes of
# a Chinese keyboard pair up in any way, also with straight ones. A string that is never closed
# runs to its line's end or, with three quotes, to the cell's.
NOT_CODE = re.compile(
    r"""(?P<remark>[#＃].*|^[ \t]*(?:!|%(?!time)[A-Za-z]).*)
    |\"\"\"(?:\\[\s\S]|[^\\])*?(?:\"\"\"|\\?\Z) | '''(?:\\[\s\S]|[^\\])*?(?:'''|\\?\Z)
    |"(?:\\[\s\S]|[^\\"\n])*+" | '(?:\\[\s\S]|[^\\'\n])*+'
    |(?:[“”＂]|"(?!.*"))(?P<double>[^"“”＂\n]*+)["“”＂]
    |(?:[‘’＇]|'(?!.*'))(?P<single>[^'‘’＇\n]*+)['‘’＇]
    |["'].*""",
    re.MULTILINE | re.VERBOSE,
)
TO_ASCII = {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)} | str.maketrans(
    {"\u3000": "  ", "\xa0": " ", "\u200b": "", "−": "-", "。": ".", "【": "[", "】": "]"}
)
OPENS_BLOCK = re.compile(r"\s*(@|(async|def|class|if|for|while|with|try)\b)")
GOES_ON = re.compile(r"(else|elif|except|finally)\b")


def plain_punctuation(source: str) -> str:
    """The code in ASCII punctuation. Strings and comments keep theirs, and lines their numbers.

    >>> plain_punctuation("print（“均值：”，−１）  # 好！")
    'print("均值：",-1)  # 好！'
    """
    not_python = re.match(r"\s*%%(?!time|capture)", source)  # such as a file's text
    if source.isascii() or not_python or statements(source):
        return source
    parts, end = [], 0
    for found in NOT_CODE.finditer(source):
        parts.append(source[end : found.start()].translate(TO_ASCII))
        if found["double"] is not None:
            parts.append(f'"{found["double"]}"')
        elif found["single"] is not None:
            parts.append(f"'{found['single']}'")
        else:
            parts.append(re.sub("^＃", "#", found[0]))
        end = found.end()
    return "".join(parts) + source[end:].translate(TO_ASCII)


def statement_texts(source: str) -> Iterator[str]:
    r"""A cell cut between its top-level statements, by layout alone: it need not parse.

    >>> list(statement_texts("a = f(1\nif a:\n    b = [2,\n3]\nc = 4"))
    ['a = f(1\n', 'if a:\n    b = [2,\n3]\n', 'c = 4']
    """
    start = end = 0
    first = last = ""  # lines of the statement so far
    for line in _logical_lines(source):
        if code := line.strip():
            in_block = OPENS_BLOCK.match(first) and (line[0].isspace() or GOES_ON.match(line))
            # A body that lacks its indent must not run as if it had no heading.
            if not (first and (in_block or last.endswith(":") or last.startswith("@"))):
                if first:
                    yield source[start:end]
                    start = end
                first = line
            last = code
        end += len(line)
    yield source[start:]


def _logical_lines(source: str) -> list[str]:
    """Lines, joined within brackets that close, with strings and comments blotted out."""

    def blot(found: re.Match[str]) -> str:
        is_comment = found[0].startswith("#")
        return (" " if is_comment else "_") * len(found[0])

    code = NOT_CODE.sub(blot, source).replace("\\\n", "  ")
    breaks: list[int] = []
    opened: list[int] = []  # how many breaks came before each bracket that is open
    for found in re.finditer(r"[][(){}\n]", code):
        if found[0] == "\n":
            breaks.append(found.end())
        elif found[0] in "([{":
            opened.append(len(breaks))
        elif opened:
            del breaks[opened.pop() :]
    return [code[start:end] for start, end in zip([0, *breaks], [*breaks, None], strict=True)]
