"""What a teacher is told of each kind of leak, in English and in Chinese."""

from typing import NamedTuple

from statlib.text import say

REASONS = {
    "unhidden": ("the answer to {0} is set in plain sight.", "{0} 的答案没有隐藏。"),
    "unasked": (
        "this may be the solution: its exercise has no question and no solution block.",
        "这可能是解答：这道题既没有调用 question，也没有解答标记。",
    ),
    "answer": ("this computes the answer {0}.", "这里算出了 {0} 的答案。"),
    "output": ("this displays the answer {0}.", "这里会显示 {0} 的答案。"),
    "drawing": ("this draws the figure {0}.", "这里画出了图 {0}。"),
    "test": ("this tests the answer to {0}.", "这是对 {0} 答案的测试。"),
    "case": ("{0} is marked on this case.", "{0} 的评分用到了这个例子。"),
    "quote": ("this quotes the solution of {0}.", "这里写出了 {0} 的解答。"),
    "digits": ("{1} is the answer to {0}, or a part of it.", "{1} 是 {0} 的答案或答案的一部分。"),
    "pick": ("this points to the answer to {0}.", "这里点明了 {0} 的答案。"),
    "key": ("this is the key to the choices.", "这是选择题的答案。"),
    "words": ("this repeats a hidden answer.", "这里重复了已隐藏的答案。"),
    "place": ("this stands where a model answer would.", "这段文字所在的位置通常写的是答案。"),
    "picture": ("this picture is named as a solution.", "从文件名看，这张图片是解答。"),
    "sketch": ("this picture may be the figure {0}.", "这张图片可能就是要求画出的图 {0}。"),
    "data": ("a data file holds part of an answer.", "数据文件中含有答案的一部分。"),
    "statistic": (
        "{0} may be your working: it is neither displayed nor named as `{0}`.",
        "{0} 可能是解答的中间步骤：它没有显示出来，题目中也没有写到 `{0}`。",
    ),
    "working": (
        "a column of these data is {0}, which the solution works out. Take that column out.",
        "这些数据中有一列正是解答里算出的 {0}，请从数据中删去该列。",
    ),
    "column": (
        "the column {1} of these data is {0}, which the solution works out. Take that column out.",
        "这些数据的 {1} 列正是解答里算出的 {0}，请从数据中删去该列。",
    ),
    "step": (
        "this gives a number that the solution works out on its way to {0}.",
        "这里写出了求 {0} 时算出的中间结果。",
    ),
    "run": ("these numbers, in order, are the answer to {0}.", "这一组数依次正是 {0} 的答案。"),
    "file": (
        "a .py file computes {0}. Take that code out of {1}",
        "这里列出的 .py 文件算出了 {0}，请从该文件中删去这段代码：{1}",
    ),
    "solver": (
        "{1} gives {0} in one call. Move it into the solution, or name it in the prompt.",
        "调用一次 {1} 就能得到 {0}。请把它移入解答，或在题目中写明可以使用它。",
    ),
    "marking": (
        "{1} serves only to mark {0}, as a known mistake, a target, another answer or a check.",
        "{1} 只用于给 {0} 评分（如常见错误、真值或检查函数）。",
    ),
    "markup": (
        "this seems to mark a solution, a test or a mark scheme, but hides nothing here.",
        "这一行像是在标记解答、测试或评分标准，但在这里起不到隐藏的作用。",
    ),
    "metadata": (
        "its metadata ({0}) hides nothing in a copy: students would get the whole cell.",
        "它的元数据（{0}）在副本中起不到隐藏的作用，学生会看到整个单元格。",
    ),
    "raw": (
        "a raw cell hides nothing. If it is for students, make it Markdown.",
        "Raw 单元格起不到隐藏的作用。如果它是给学生看的，请改为 Markdown 单元格。",
    ),
}


class Leak(NamedTuple):
    cell: int  # its index among all the cells
    line: int  # 0 for the whole cell
    reason: str  # one of REASONS
    subject: str = ""  # usually a question
    detail: str = ""

    @property
    def why(self) -> str:
        return say(*REASONS[self.reason]).format(self.subject, self.detail)

    @property
    def meant_to_hide(self) -> bool:
        """Whether it is a test, or another way of marking a secret."""
        return self.reason in ("test", "markup", "metadata", "raw")
