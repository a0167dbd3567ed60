import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from statlib_tools.publish.author import drafts, translations
from statlib_tools.publish.author.checks import problems


def passage(english, chinese="无数字。", **metadata):
    return [
        new_markdown_cell(english, metadata={"tags": ["en"], **metadata}),
        new_markdown_cell(chinese, metadata={"tags": ["zh"]}),
    ]


def printing(text, source="print(result)", **cell):
    output = new_output("stream", name="stdout", text=text)
    return new_code_cell(source, **{"outputs": [output], "execution_count": 1, **cell})


def found(folder, *cells):
    notebook = new_notebook(cells=list(cells))
    translations.stamp(notebook, None, translated=False)
    nbformat.write(notebook, folder / "chapter.ipynb")
    return "\n".join(problems(folder / "chapter.ipynb"))


@pytest.mark.parametrize(
    ("printed", "right", "wrong"),
    [
        ("slope 0.6342", "a slope of 0.63", "a slope of 0.64"),
        ("slope 0.6342", "$b = 0.634$", "$b = 0.6340$"),
        ("slope 0.6342", "about 63%", "about 64%"),
        ("slope 0.6342", r"$63.4\%$", r"$6\%$"),
        ("slope -1.52", "it falls by 1.5", "it falls by 1.6"),
        ("slope 1.52", "it is 1.5", "it is $-1.5$"),
        ("slope 1.52", "it is 1.5", "it is −1.5"),
        ("0.618 -0.0417", "it is $-0.04$", "it is $-0.62$"),
        ("rows 2307", "2,307 days", "2,308 days"),
        ("rows 2307", "$n = 2{,}307$", "$n = 2{,}308$"),
        ("kappa 3.6e+06", r"$3.6 \times 10^{6}$", r"$3.6 \times 10^{7}$"),
        ("error 2.1e-15", r"$2\times10^{-15}$", r"$3\times10^{-15}$"),
        ("(1.25, 8.33)", "from 1.25 to 8.33", "from 1.25 to 8.34"),
    ],
)
def test_prose_must_round_from_the_output(tmp_path, printed, right, wrong):
    assert found(tmp_path, printing(printed), *passage(right)) == ""
    assert "No code in this section printed" in found(tmp_path, printing(printed), *passage(wrong))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.floats(-1e4, 1e4), st.integers(1, 4))
def test_any_rounding_passes_and_any_other_last_digit_fails(tmp_path_factory, value, digits):
    folder, shown = tmp_path_factory.mktemp("book"), printing(f"result {value:.6f}")
    assert not found(folder, shown, *passage(f"It is {value:.{digits}f}."))
    assert found(folder, shown, *passage(f"It is {value + 2 * 10**-digits:.{digits}f}."))


def test_names_indices_and_code_are_not_results(tmp_path):
    text = "PM2.5, $x_{21}$, $10^{-16}$, `level=0.95`, 3 points and [a link](page-4.5.html)."
    assert found(tmp_path, printing(""), *passage(text)) == ""


def test_a_result_is_backed_in_its_own_section_and_may_then_be_repeated(tmp_path):
    fit = [*passage("## Fit"), printing("0.6342")]
    summary = passage("## Summary\nThe slope is 0.63.")
    assert "0.63" in found(tmp_path, *fit, *summary)
    assert found(tmp_path, *fit, *passage("We get 0.63."), *summary) == ""


def test_a_constant_is_declared(tmp_path):
    assert found(tmp_path, printing(""), *passage("In 1805.", given=[1805])) == ""


def test_chinese_has_the_english_numbers(tmp_path):
    assert found(tmp_path, printing("0.63"), *passage("It is 0.63.", "约为 0.63。")) == ""
    assert "0.36" in found(tmp_path, printing("0.63"), *passage("It is 0.63.", "约为 0.36。"))


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        ([printing("1", execution_count=None)], "never run"),
        ([printing("0.30000000000000004")], "round them"),
        ([printing("1", source="# NBVAL_IGNORE_OUTPUT")], "opts out"),
        ([printing("", source="plt.show()")], "alt_zh"),
        (passage("Alone.")[:1], "pairs"),
        (passage("(one)=\n## A", "(two)=\n## 甲"), "other labels"),
        (passage("**Proof.** Easy.", "**证明。**显然。"), "asterisks"),
    ],
)
def test_faults_that_nbval_cannot_see(tmp_path, cells, complaint):
    assert complaint in found(tmp_path, *cells)


def test_changed_english_is_stale_until_its_chinese_is_revisited(tmp_path):
    draft, notebook = tmp_path / "draft.md", tmp_path / "page.ipynb"

    def stale(english, chinese, **options):
        text = f'+++ {{"tags": ["en"]}}\n\n{english}\n\n+++ {{"tags": ["zh"]}}\n\n{chinese}\n'
        draft.write_text(text, encoding="utf-8")
        drafts.save(draft, notebook, **options)
        return any("English changed" in problem for problem in problems(notebook))

    assert not stale("It is unbiased.", "它是无偏的。")
    assert stale("It is biased.", "它是无偏的。")
    assert stale("It is biased.", "它是无偏的。")
    assert not stale("It is biased.", "它是有偏的。")
    assert not stale("It has a bias.", "它是有偏的。", translated=True)
