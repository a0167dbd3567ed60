"""What the book says of its proofs is borne out, and no result is checked by itself."""

from collections import Counter

import pytest

from statlib.proof.laws.rulebook import RULES
from statlib.proof.standing import CLASSES, Evidence, evidence_in, standing
from statlib_tools.publish.book.contents import Book
from statlib_tools.publish.book.inserts import standings, theorems
from statlib_tools.publish.errors import BookError


@pytest.fixture(scope="module")
def pages():
    return [page for page in Book().pages if page.kind != "exercises"]


def circular(order, evidence):
    """Each (result, rule, label) where the rule rests on a label that does not come earlier."""
    return [
        (result, rule, label)
        for result, found in evidence.items()
        for rule in found.rules
        for label in RULES[rule].rests_on
        if order.index(label) >= order.index(result)
    ]


def test_no_result_is_checked_by_a_rule_that_rests_on_it(pages):
    order = [label for page in pages for label in page.labelled("en")]
    evidence = evidence_in(cell for page in pages for cell in page.notebook.cells)
    assert "projection" in evidence["cor-02-t-statistic"].rules  # by way of a premise
    assert circular(order, evidence) == []
    for label in ("thm-02-chi-square", "thm-02-independence", "thm-01-linear-map"):
        assert circular(order, {label: Evidence(1, 1, {"projection"})})


def test_the_foundation_is_what_the_rules_rest_on(pages):
    labels = {label for rule in RULES.values() for label in rule.rests_on}
    blocks = {label: block for page in pages for label, block in page.labelled("en").items()}
    marked = {label for label, block in blocks.items() if "foundation" in block.classes}
    assert marked == {label for label in labels if blocks[label].kind != "definition"}


def test_every_class_is_borne_out_and_the_same_in_both_languages(pages):
    print("\npage".ljust(33), *(name.rjust(8) for name in CLASSES))
    total = Counter()
    for page in pages:
        found = standings(page)
        for label in found:
            assert page.labelled("en")[label].classes == page.labelled("zh")[label].classes, label
        if counts := Counter(found.values()):
            print(page.stem.ljust(32), *(f"{counts[name]:8}" for name in CLASSES))
            total += counts
    print("all".ljust(32), *(f"{total[name]:8}" for name in CLASSES))
    assert total["checked"]


@pytest.mark.parametrize(
    "classes, steps, checked",
    [
        ("checked", 0, 0),
        ("checked", 3, 2),
        ("checked foundation", 3, 3),
        ("algebra", 1, 0),
        ("prose", 1, 1),
        ("quoted", 1, 1),
        ("checked algebra", 1, 1),
    ],
)
def test_a_class_that_the_cells_do_not_bear_out_is_refused(classes, steps, checked):
    with pytest.raises(ValueError, match="cannot have the class"):
        standing(classes.split(), Evidence(steps, checked))


def test_the_index_shows_classes_and_refuses_one_without_its_ticks():
    book = Book(only=("02",))
    assert "argument in prose · foundation" in theorems(book)
    for page in book.pages:
        for cell in page.notebook.cells:
            if cell.metadata.get("proves") == "cor-02-t-statistic":
                cell.outputs = []
    with pytest.raises(BookError, match="cor-02-t-statistic"):
        theorems(book)


def test_a_result_without_a_class_claims_little():
    assert standing([], Evidence(5, 5)) == "algebra"
    assert standing([], Evidence(1, 0)) == "prose"
