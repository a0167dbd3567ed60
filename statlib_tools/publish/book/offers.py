"""The names of the files that the site offers, and the links to them."""

from statlib.text import LANGUAGES, language, say
from statlib_tools.packing import wheel_name

ARCHIVE = "statistical-modelling-site.zip"


def pdf_name(language: str, solutions: bool = False) -> str:
    return f"statistical-modelling-{'solutions-' * solutions}{language}.pdf"


def names(pdf: bool) -> tuple[str, ...]:
    volumes = [pdf_name(code, solutions) for code in LANGUAGES for solutions in (False, True)]
    return (*volumes * pdf, wheel_name(), ARCHIVE)


def listing(offered: tuple[str, ...]) -> str:
    """The links of the downloads page, in the language in force."""
    here, other = language(), say("zh", "en")
    described = {
        pdf_name(here): say("The book (PDF)", "全书（PDF）"),
        pdf_name(here, True): say("Solutions to the exercises (PDF)", "习题解答（PDF）"),
        pdf_name(other): say("The book in Chinese (PDF)", "英文版全书（PDF）"),
        pdf_name(other, True): say("Solutions in Chinese (PDF)", "英文版习题解答（PDF）"),
        wheel_name(): say(
            "The package, with every notebook (wheel)", "程序包，含全部笔记本（wheel）"
        ),
        ARCHIVE: say("This site, to read offline (zip)", "本网站的离线版（zip）"),
    }
    items = [
        f'<li><a href="../downloads/{name}" download>{words}</a></li>'
        for name, words in described.items()
        if name in offered
    ]
    links = f'<ul class="downloads">{"".join(items)}</ul>\n\n' * bool(items)
    return links + (pdf_name(here) not in offered) * say(
        "This copy of the site has no PDFs. `statlib build --pdf` makes one with every download.",
        "这份网站不含 PDF。用 `statlib build --pdf` 生成的网站包含全部下载文件。",
    )
