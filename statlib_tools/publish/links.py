"""Every link of a built site must lead somewhere, and nothing may be loaded from outside."""

import html
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

# Not an HTML parser: KaTeX makes megabytes of tags, and every build checks every page.
_ADDRESS = re.compile(r'<(a|link|img|script|source|iframe)\b[^>]*?\s(?:href|src)="([^"]*)"')


def broken(pages: list[Path], site: Path) -> Iterator[str]:
    @cache
    def ids(page: Path) -> set[str]:
        return set(re.findall(r' id="([^"]+)"', page.read_text(encoding="utf-8")))

    for page in pages:
        for tag, address in dict.fromkeys(_ADDRESS.findall(page.read_text(encoding="utf-8"))):
            url = urlsplit(html.unescape(address))
            target = Path(os.path.normpath(page.parent / unquote(url.path))) if url.path else page
            if url.scheme or url.netloc:
                fault = "" if tag == "a" or url.scheme == "data" else "is loaded from another host"
            elif not target.is_relative_to(site):
                fault = "leads out of the site"
            elif not target.exists():
                fault = "does not exist"
            elif (
                url.fragment
                and target.suffix == ".html"
                and unquote(url.fragment) not in ids(target)
            ):
                fault = "names a place that its page does not have"
            else:
                continue
            if fault:
                yield f"{page.relative_to(site).as_posix()}: {address} {fault}."
