"""Signs that a text speaks to students.

They only ever keep a text that its position condemns. One that they miss is shown to the teacher.
"""

import re

HOUSEKEEPING = re.compile(
    r"\b(submi[ts]\w*|upload|(hand|turn)\w* (it |this )?in|deadline|due(?! to)|late work|restart"
    r"|run all|ipynb|office hours|e-?mail|collaborat\w+|integrity|honesty|references|checklist"
    r"|further reading|source(?=:)|optional|bonus|not (graded|marked)|ungraded|scratch"
    r"|how long did|save|notebook|dropbox|(by|before) \w+day|we (now )?(turn|move))\b"
    r"|提交|上[交传]|[迟补]交|交作业|截止|重启|文件名|答疑|抄袭|诚信|独立完成|选做|不计分|草稿"
    r"|[展伸荐]阅读|参考[文资书]|数据来源[:：]|注意事项|发[给送]|保存|变量名|周[一二三四五六日]前",
    re.I,
)
# An answer may speak of an e-mail or of 提交 too. A notice opens so, or has a word of the course.
NOTICE = re.compile(
    rf"(^|[.?!:] |[。！？：])\W*(([a-z]+ ){{0,2}}|\S{{0,3}})({HOUSEKEEPING.pattern})"
    r"|\b(your?|please|must|homework|assignment|notebook|ipynb|is due)\b|[请你须]|作业",
    re.I | re.M,
)
MARKS = re.compile(
    r"\d\s*(marks?|points?\b(?! on a)|pts|for\b|分(?![钟位布]))|worth \w+ (mark|point)", re.I
)
QUALITY = re.compile(  # what marks may be given for in any question
    r"\b(clarity|clear\w*|style|correct\w*|complete\w*|evidence|reason\w*|label\w*|worth|each|per"
    r"|argument|position|claim|conclusion|interpretation|explanation|justif\w+|plausible|relevant"
    r"|appropriate|example|code|rubric|marking|grading|total)\b"
    r"|清[晰楚]|明确|充分|规范|完整|合理|正确|每题|结论|论证|表[述达]|理由|过程|代码|评分|满分|共",
    re.I,
)
PART = re.compile(  # of an assignment, as a list of points names it
    r"\b((question|problem|exercise|part|q)s? ?(\d+[a-z]?|[a-z])|and|each|total)\b|\([a-z]\)"
    r"|第[\d一二三四五六七八九十 ]+|(选择|填空|判断|计算|简答|证明|编程|[大小])?[题问]|[各共]|满分",
    re.I,
)
EXAMPLE = re.compile(  # the heading of a worked one, on a line of its own or run in
    r"#+ [\W\d]*((an? )?(worked )?example(?! (answer|solution))|示?例(?!答案))"
    r"|\W*((worked )?example|示?例题?)\s*(\d|[.:：]?\*\*|】)",
    re.I,
)
OPENING = r"(^|[.?:;] |[。？：；（])\W*(\w[.)] )?\W*"  # of a sentence
REQUEST = re.compile(  # for a value
    rf"{OPENING}(find|compute|calculate|estimate|determine|give|set|store|put|plot|draw)\b"
    r"|[?？]|(?<![要需])求|(^|[，。请试])(计算|给出|写出|画)|存[入为]",
    re.I,
)
INSTRUCTION = re.compile(
    r"[?？][\W_]*\Z|\A\W*(hint|tip|todo|提示|要求)|(\.\.\.|…)\s*\Z|\bhere[\W_]*\Z"
    r"|\b(sentences?|(is|are) enough"
    r"|\d+ words|your (\w+ )?(answer|work|code|explanation|reasoning|response)s?"
    r"|you will be|from (now|here) on|(next|following|remaining|rest of \w+) (\w+ )?"
    r"(question|part|exercise|problem|section|homework|assignment)s?)\b"
    rf"|{OPENING}((explain|describe|discuss|interpret|compare|justify|state|write|comment on|think"
    r"|keep `\w+|remember to|please|try|now|next,|do not (change|edit|modify|delete))\b"
    r"|(解释(?!了|变量)|简述|简要|试(?!验)|讨论|下面)(?![\W_]))"
    r"|(?<![申邀])请(?!助教)|句话|即可|\d\s*字|在此|作答|你的|接下来|[下后]一[题问]|(以下|[下后]面)的?[各两几]"
    r"|不要(修改|改动|删除)|理由[\W_]*$",
    re.I | re.M,
)
# These could as well open a worked solution, so they count only where one would be found out.
ADVICE = re.compile(
    rf"\b(your?|help|chapter|lecture)\b|你|教材|课件|{OPENING}((use|give|refer|support|be|assume|include|name|consider|limit|keep"
    r"|answer (in|with)|say|list|suggest|look|see|recall|base|cite|quote|note(?! to)|no code)\b"
    r"|注意|注[:：]|结合|给出|写[出在]|假[设定](?!检验)|回答|举[出一]|参见|不必|无[须需]|用)",
    re.I | re.M,
)
ABOUT_THEM = re.compile(
    r"\bstudents (should|who|often)|\b(grader|remove|TAs?\b)|教师|助教|学生[常应]|批改", re.I
)
TO_DELETE = re.compile(r"\b(delete|remove) (this )?before|前删[除掉]", re.I)
DESIGN = re.compile(  # how the data were chosen, or what a test makes of them
    r"\b(so (that|the|it|they|we|there)|to (make|get|ensure|force)|on purpose|deliberate\w*"
    r"|intentional\w*|tuned|tweaked|bumped|planted|rigged|(chosen|picked) (so|to)|gives? an?"
    r"|significan(t|tly)(?! (digit|figure))|reject(s|ed)?|trap|the (right|correct) \w+)\b"
    r"|[故特刻有]意|为了|使得|好?让|[保确][证保]|调[过大小高低成到]|改[过成]|凑|显著(?!性水平)|拒绝(?!域)|陷阱",
    re.I,
)


def _only_points(text: str) -> bool:
    """Whether it says what parts are worth, and no more."""
    return not re.search(r"[^\W\d]", PART.sub("", MARKS.sub("", text)))


def particular_marks(text: str) -> list[str]:
    """The clauses that give marks for something other than a general quality."""
    paid = [clause for clause in re.split("[,;:，；：、。\n]", text) if MARKS.search(clause)]
    return [c for c in paid if not (QUALITY.search(c) or _only_points(c))]


def to_students(text: str, advice: bool = False) -> bool:
    text = re.sub(r"</?\w[^<>]*>", "", text)
    if HOUSEKEEPING.search(text) and (advice or NOTICE.search(text)):
        return not TO_DELETE.search(text)
    general = QUALITY.search(text) and not particular_marks(text)
    criteria = MARKS.search(text) and (general or _only_points(text))
    addressed = criteria or INSTRUCTION.search(text) or advice and ADVICE.search(text)
    return bool(addressed) and not ABOUT_THEM.search(text)
