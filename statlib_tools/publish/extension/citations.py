"""Citations as Chinese books print them: Box 和 Cox, Hastie 等."""

from dataclasses import dataclass, field

from sphinx.config import Config
from sphinxcontrib.bibtex.plugin import register_plugin
from sphinxcontrib.bibtex.style.referencing import PersonStyle
from sphinxcontrib.bibtex.style.referencing.author_year import AuthorYearReferenceStyle


@dataclass
class ChineseStyle(AuthorYearReferenceStyle):
    person: PersonStyle = field(
        default_factory=lambda: PersonStyle(sep="、", sep2=" 和 ", last_sep=" 和 ", other=" 等")
    )


def use_chinese_style(config: Config) -> None:
    register_plugin("sphinxcontrib.bibtex.style.referencing", "chinese", ChineseStyle, force=True)
    config.bibtex_reference_style = "chinese"
