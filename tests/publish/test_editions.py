import ast

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from statlib.course.notebook.editions import edition, languages_of, one_literal
from statlib.text import say, speaking
from statlib_tools.publish.book import myst
from statlib_tools.publish.book.plain_markdown import for_jupyter, plain_markdown
from statlib_tools.publish.jobs import side_by_side

quick = settings(derandomize=True, deadline=None, max_examples=60)


def plain(source, language):
    return plain_markdown(source, list(myst.blocks(source)), language, {})


def tagged(language, source):
    return new_markdown_cell(source, metadata={"tags": [language]})


def test_an_edition_keeps_its_language_and_what_is_untagged():
    cells = [tagged("en", "Mean"), tagged("zh", "均值"), new_markdown_cell("both")]
    notebook = new_notebook(cells=[*cells, new_code_cell('say("a", "甲")')])
    assert languages_of(notebook) == ["en", "zh"]
    assert [cell.source for cell in edition(notebook, "zh").cells] == ["均值", "both", '"甲"']
    assert [cell.source for cell in edition(notebook, "en").cells] == ["Mean", "both", '"a"']
    assert len(notebook.cells) == 4
    with pytest.raises(ValueError, match="'fr'"):
        edition(notebook, "fr")


@pytest.mark.parametrize(
    ("source", "chinese"),
    [
        ('f("中文", say("a", "甲"), say("b", "乙"))', 'f("中文", "甲", "乙")'),
        ('say(zh="甲", en="a")', '"甲"'),
        ('say(\n    "a",\n    "甲"\n    "乙",\n)', '("甲"\n    "乙")'),
        ('say("a" + b, "甲" + b) * 2', '("甲" + b) * 2'),
        ("""f"{say('a', '甲')}: {x}\"""", """f"{'甲'}: {x}\""""),
        ('%time x = 1\nsay("a", "甲")', '%time x = 1\n"甲"'),
        ('x = 1\r\nsay("a", "甲")', 'x = 1\r\n"甲"'),
        ('parrot.say("a", "b")  # say("a", "b")', None),
        ("say(*pair)", None),
        ('say("a", "甲"', None),
    ],
)
def test_say_becomes_one_literal(source, chinese):
    assert one_literal(source, "zh") == (chinese or source)


@quick
@given(st.text(), st.text(), st.text(), st.sampled_from(["en", "zh"]))
def test_rewriting_keeps_the_value(before, english, chinese, language):
    source = f"[{before!r}, say({english!r},\n {chinese!r})]"
    with speaking(language):
        assert ast.literal_eval(one_literal(source, language)) == [before, say(english, chinese)]


def test_jupyter_copy_numbers_what_the_site_numbers():
    text = (
        ":::{prf:theorem} Balance\n:label: thm-a\n$$x = 1$$ (eq-a)\n:::\n\n"
        "::::{admonition} Why `x`?\n:class: dropdown\n:::{prf:theorem}\nInner.\n:::\n::::\n\n"
        "(sec-a)=\n## Next\n{prf:ref}`thm-a`, {eq}`eq-a`, {numref}`fig-a`, {ref}`sec-a`, "
        "{prf:ref}`thm-05-blue`, {doc}`this <09-ridge>`"
    )
    figure = {"name": "fig-a", "en": "A line.", "zh": "直线。"}
    drawing = new_code_cell("draw()", metadata={"figure": figure, "tags": ["hide-input"]})
    notebook = new_notebook(cells=[new_markdown_cell(text), drawing])
    prose, code, caption = for_jupyter(notebook, "en", "4", {}).cells
    assert "**Theorem 4.1 (Balance)**" in prose.source and "**Theorem 4.2**" in prose.source
    assert r"$$x = 1 \tag{4.1}$$" in prose.source
    assert "<summary><b>Why <code>x</code>?</b></summary>" in prose.source
    assert prose.source.endswith("\n## Next\nTheorem 4.1, (4.1), Figure 4.1, Next, Chapter 5, this")
    assert ":::" not in prose.source and "(sec-a)=" not in prose.source
    assert code.metadata.jupyter["source_hidden"] and caption.source == "**Figure 4.1** A line."

    chinese = for_jupyter(notebook, "zh", "4", {})
    nbformat.validate(chinese)
    assert 'set_language("zh")' in chinese.cells[1].source
    assert chinese.cells[-1].source == "**图 4.1** 直线。"


def test_code_and_solution_markers_are_left_alone():
    code = "```python\n:::{note}\n(a)=\n{eq}`x`\n```\n\n``{eq}`x` ``"
    assert plain(code, "en") == code
    boxed = plain(":::{note}\n### BEGIN SOLUTION\n7\n### END SOLUTION\n:::", "en")
    assert "\n### BEGIN SOLUTION\n7\n### END SOLUTION\n" in boxed


@quick
@given(st.lists(st.sampled_from([":::", ":::{note}", "::::{prf:lemma} T", "```", "$$", "word"])))
def test_unbalanced_markup_loses_no_text(lines):
    assert plain("\n".join(lines), "en").count("word") == lines.count("word")


@quick
@given(st.text(st.characters(exclude_characters="{(")))
def test_ordinary_markdown_is_unchanged(text):
    assert plain(text, "zh") == text


def test_a_theorem_in_a_list_is_numbered_and_one_in_code_is_not():
    shown = "````md\n:::{prf:lemma}\n:::\n````\n\n"
    text = shown + "- :::{prf:lemma}\n  A\n  :::\n\n:::{prf:lemma}\n:nonumber:\n:::"
    notebook = new_notebook(cells=[new_markdown_cell(text), new_markdown_cell(":::{prf:lemma}")])
    first, second = for_jupyter(notebook, "en", "4", {}).cells
    assert "- <blockquote>\n  \n  **Lemma 4.1**" in first.source and "**Lemma**" in first.source
    assert "**Lemma 4.2**" in second.source
    myst.write_numbers(notebook, "4")
    assert notebook.cells[0].source.startswith(shown + "- :::{prf:lemma}\n  :number: 4.1\n  A")
    assert notebook.cells[1].source == ":::{prf:lemma}\n:number: 4.2"


def test_jobs_side_by_side_keep_the_language_of_their_block():
    heard = []
    with speaking("zh"):
        side_by_side(lambda _: heard.append(say("a", "甲")), range(3))
    assert heard == ["甲"] * 3
