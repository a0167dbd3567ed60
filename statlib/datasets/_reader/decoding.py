"""From bytes to text."""

import codecs
import io
from collections.abc import Sequence
from itertools import islice

from statlib._base.checks import refusal

# What spreadsheets write in Chinese and Western locales.
READ = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252"]
# These compete so that their files are asked about, and not taken for one of the above.
RIVALS = ["big5", "cp1251", "euc_kr"]


def decode(
    data: bytes, encoding: str | None = None, rivals: Sequence[str] = RIVALS
) -> tuple[str, str]:
    """The text, without a byte order mark, and the encoding that writes it back.

    >>> decode("学号,姓名".encode("gbk"))
    ('学号,姓名', 'gb18030')
    """
    encoding = encoding or _detected(data, rivals)
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError):
        raise refusal(
            "The text's encoding is not certain. Save the file as UTF-8, or pass encoding='gbk' "
            "(Chinese), 'big5' (traditional Chinese), 'cp1252' (Western European) or another.",
            "无法确定文本的编码。请另存为 UTF-8，或传入 encoding='gbk'（简体中文）、"
            "'big5'（繁体中文）、'cp1252'（西欧文字）等。",
        ) from None


def _detected(data: bytes, rivals: Sequence[str]) -> str:
    """chardet's verdict, or else UTF-8, which fails on other text and so cannot garble it."""
    import chardet

    # Plain ASCII lines tell nothing, and would drown the one name that does.
    telling = (line for line in io.BytesIO(b"" if data.isascii() else data) if not line.isascii())
    sample = data[:4000] if b"\0" in data[:4000] else b"".join(islice(telling, 300))
    try:
        among = [*READ, *rivals]
        found = chardet.detect(sample, include_encodings=among, no_match_encoding="utf-8")
        sure = True
    except TypeError:  # Colab ships chardet 5, which is often wrong when it is less than sure
        found = chardet.detect(sample)
        sure = found["confidence"] >= 0.99
    name = codecs.lookup(found["encoding"] or "utf-8").name.replace("gb2312", "gb18030")
    return name if sure and name in READ else "utf-8"
