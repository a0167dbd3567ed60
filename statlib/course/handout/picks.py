"""Answers with too few digits to search for. The right option must look like the others."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import groupby

from statlib.course.answers.records import Key
from statlib.course.answers.values import describe, leaves
from statlib.course.handout.address import MARKS
from statlib.course.handout.passages import Passage
from statlib.course.marking.readings import numbers_in

STRESSED = re.compile(r"color|boxed|underline|checkmark")
FORMULA = re.compile(r"\$[^$]*\$")
# Markup, a symbol at either end, or a verdict after the option's own words.
DECORATION = re.compile(
    r"\[x\]|\*+|(?<![^\W_])_|~~|<\w+|<-|[^\w\s.,;:?%°'\"`()。，；：？、（）”|](?=\W*$)|^[^\w\s(（|]"
    r"|[←-⇿☀-➿]|(?<=\w)(?:\s*[^\w\s]\W*(?:correct|right|answer|对)|\W+(?:正确|答案))\w*(?=\W*$)",
    re.I,
)
# A label that names a part, stands in an example or follows a condition picks nothing.
NO_PICK = re.compile(
    r"\b(parts?|e\.g|example|like|such as|if|when|whether|means)\b|[如若]|示例|当.*时|是否|表示",
    re.I,
)
BARE_VERDICT = r"(?:(?i:true|false)|[TF√✓✔×✗对错]|正确|错误)"
VERDICT = rf"[(（\[【]\s*{BARE_VERDICT}\s*[)）\]】]"
NUMBER = r"\W*\w{1,2}[.)、．）]\s*"  # of an item in a list
OWN_VERDICT = rf"(?<![A-Za-z打填画]){VERDICT}"  # not E(T), nor an instruction
# It ends a statement, whatever follows. The second of two in a sentence only explains the signs.
FILLED = re.compile(
    rf"{OWN_VERDICT}[\W\d]*$|[.?。？][\s*]*{VERDICT}|^((?!{VERDICT}).)*{OWN_VERDICT}\s*。"
)
FILLED_ITEM = re.compile(
    rf"\W*{VERDICT}{NUMBER}|{NUMBER}({VERDICT}|.*[√✓✔✗]$|.*\w[.。](\W|_)*{BARE_VERDICT}[*_.。]*$)"
)
PREMISE = re.compile(  # a clause that takes something as settled
    r"\b(since|because|given that|now that|having|we (found|saw|did)|(we|was|were|have) \w+ed)\b"
    r"|既然|由于|已|上一?题(?!.*的)",
    re.I,
)
EARLIER = re.compile(r"\b(question|problem|exercise|part|q) ?\(?\w\b|第.{1,4}[题问]", re.I)
DENIAL = re.compile(r"\bnot\b|n't|[不未没]")
ENDING = re.compile(r"(?<=[a-z]{4})(e?[sd]|ing)\b")
COUNTS = {"3": "three|三", "4": "four|四", "5": "five|五", "6": "six|六", "7": "seven|七"}
COUNTS |= {"8": "eight|八", "9": "nine|九", "10": "ten|十"}
OF_THE_WORK = re.compile(  # a number that counts the work, not what is in the data
    rf"{EARLIER.pattern}|\bstep \d|\w+ (decimal|digit|significant|line|step|sentence|minute|part)"
    r"|\w ?(个(步骤|有效)|位)",
    re.I,
)
UNDERLINED = re.compile(r"(?:<u>|<ins>|\\underline\{|__)[\s$*]*([^_<}]+?)[\s$*]*(?:</|\}|__)")
OR = r"(?:\b(?:or|and)\b|[或和与、/|]|还是)"
SENTENCE_END = re.compile(r"[?。？](?=.)|\. (?=[A-Z])")
LAST_WORD = r"(?=[^\w,，]*$|[)\]_]*[.。]|\s+\)|\s*[）】])"
ARTICLE = re.compile(r"(a|(?<![a-z] )A) (?!and|is|because|since)[A-Za-z0-9]")
TYPED_LIST = re.compile(r"""\[["'][^][]*\]|["`][A-Z]+["`]""")
KEY_ROW = re.compile(r"\W*(?:\w+ ?[:：] ?)?[q第]?\d[\d\W]*?题?[\s:：.、,=]+([a-z].*)", re.I)


def answer_key(lines: Sequence[str], keys: Mapping[str, Key]) -> list[int]:
    """The lines that give the right choices, by number as in "1–3: B C A" or by name."""
    choices = [key for key in keys.values() if key["choices"]]
    right = "".join(describe(leaf) for key in choices for leaf in leaves(key["expected"])).lower()
    labels = {label.lower() for key in choices for label in key["choices"]}
    found = {i: row[1].lower() for i, line in enumerate(lines) if (row := KEY_ROW.match(line))}
    letters = {i: re.sub(r"q\d|[\W\d_第题]", "", rest) for i, rest in found.items()}
    rows = [i for i in letters if labels.issuperset(letters[i])]
    spelt = "".join(letters[i] for i in rows)
    spelling = rows if spelt and len(spelt) >= min(2, len(right)) and spelt in right else []
    return spelling + [index for index, line in enumerate(lines) if _settles(line, keys)]


def sides(key: Key) -> tuple[set[str], set[str]]:
    """The right options and the wrong ones."""
    right = {describe(leaf).lower() for leaf in leaves(key["expected"])}
    options = ["true", "false"] if key["kind"] == "truth" else map(str.lower, key["choices"])
    return right, set(options) - right


def offered(lines: Sequence[Passage], key: Key) -> bool:
    """Whether the lines name every option, or show by a wrong one how to write the answer."""
    right, wrong = sides(key)
    text = " , ".join(_as_item(line).text for line in lines)
    named = _named(text, right | wrong)
    return bool(named & wrong and (named == right | wrong or NO_PICK.search(text)))


def _as_item(note: Passage) -> Passage:
    """A comment such as "# b the median", as a list of options would have it."""
    return note._replace(text=re.sub(r"^[\"']?(\w+)[\"']? ", r"\1) ", note.text.lstrip("# ")))


def _settles(line: str, keys: Mapping[str, Key]) -> bool:
    """Whether a question's name is followed by its right options and no more, as in "Q1: b"."""
    names = {name.lower(): key for name, key in keys.items()}
    _, *parts = re.split(rf"\b({'|'.join(map(re.escape, names))})[\"'`* ]*[:：]", line.lower())
    for name, said in zip(parts[::2], parts[1::2], strict=True):
        right, wrong = sides(names[name]) if name in names else (set(), set())
        if wrong and {*re.findall(r"\w+", said)} == {*re.findall(r"\w+", " ".join(right))}:
            return True
    return False


def singled_out(
    lines: Sequence[Passage], keys: Mapping[str, Key], asked: Mapping[str, int]
) -> Iterator[tuple[Passage, str]]:
    """The lines that point to such an answer. `asked` has the cell of each question."""
    for name in (name for name in keys if name in asked):
        key, cell = keys[name], asked[name]
        right, wrong = sides(key)
        above = max((other for other in asked.values() if other < cell), default=-1)
        prompt = [line for line in lines if above < line.cell < cell and line.kind == "prose"]
        notes = [p for p in lines if p.kind == "comment" and p.cell == cell]
        notes += [p for p in lines if p.kind == "hint" and above < p.cell <= cell]  # alt texts too
        notes += [p for p in lines if p.kind == "comment" and re.search(rf"\b{name} is\b", p.text)]
        until = min((other for other in asked.values() if other > cell), default=cell + 1)
        later = [p for p in lines if p.cell > cell and (p.cell <= until or EARLIER.search(p.text))]
        found = _filled_in(prompt, key)
        blanks = {line: {*UNDERLINED.findall(line.text.lower())} for line in prompt}
        if not any(wrong & filled for filled in blanks.values()):
            found += [line for line, filled in blanks.items() if right & filled]
        if key["kind"] == "word":
            found += _spelt_out([*prompt, *notes], right)
        if key["kind"] == "truth":  # the name says what is decided, as in `reject`
            found += _recalled(later, set(re.findall("[a-z]{6,}", name)[:1]), set())
        if wrong:
            listed = _options(prompt, right | wrong)
            found += _decorated(_options([*map(_as_item, notes)], right | wrong), right)
            found += [*_decorated(listed, right), *_alone(notes, right, wrong)]
            found += _alone(notes, wrong, right) if len(wrong) > 1 else []  # all ruled out
            places = {(option.cell, option.line) for option in listed.values()}
            rest = [line for line in prompt if (line.cell, line.line) not in places]
            if len(right) > 1:  # an example is seldom the very set by chance
                lists = [(line, typed) for line in rest for typed in TYPED_LIST.findall(line.text)]
                found += [line for line, typed in lists if _named(typed, right | wrong) == right]
            if all(len(label) == 1 for label in right):
                found += _alone(rest, right, wrong, LAST_WORD)
            else:
                found += _recalled(later, right, wrong)
            if right < listed.keys():  # by their own words, below the list
                words = {label: _words(option.text) for label, option in listed.items()}
                below = [line for line in rest if (line.cell, line.line) > max(places)]
                ours = {words[label] for label in right}
                found += _alone([*below, *notes], ours, {*words.values()} - ours)
                found += _recalled(later, ours, {*words.values()} - ours)
        elif key["kind"] == "number":
            notes += [p for p in lines if above < p.cell < cell and re.match(r"#\W*TODO", p.text)]
            found += _counted(notes, min(right), prompt)
        yield from ((line, name) for line in found)


def _filled_in(prompt: Sequence[Passage], key: Key) -> list[Passage]:
    """The true-or-false statements that still have their verdicts."""
    if not {*numbers_in(key["expected"])} <= {0, 1}:
        return []
    texts = {line: MARKS.sub("", FORMULA.sub("x", line.text)).strip() for line in prompt}
    claims = [line for line in prompt if key["kind"] == "truth" or re.match(NUMBER, texts[line])]
    filled = [line for line in claims if FILLED.search(texts[line])]
    return filled + [line for line in prompt if FILLED_ITEM.match(texts[line])]


def _spelt_out(lines: Sequence[Passage], words: set[str]) -> list[Passage]:
    """The lines with a word that is asked for, unless it is offered as one of several."""
    words = {word for word in words if len(word.encode()) > 2}
    word = "|".join(map(re.escape, words))
    offered = rf"{OR}\W*({word})|({word})(\W*,\W*\w+)*\W*{OR}|^\s*[-*] \W*({word})"
    found = [line for line in lines if words and _named(line.text, words)]
    return [] if any(re.search(offered, line.text, re.I) for line in found) else found


def _recalled(later: Sequence[Passage], right: set[str], wrong: set[str]) -> list[Passage]:
    """The lines that take the right option as settled, or deny the only wrong one."""
    right, wrong = ({ENDING.sub("", label) for label in side} for side in (right, wrong))

    def settles(clause: str) -> bool:
        named = _named(ENDING.sub("", clause), right | wrong)
        return named == right or named == wrong and len(wrong) == 1 and bool(DENIAL.search(clause))

    return [
        line
        for line in (later if right else ())
        for clause in re.split(r"[,.;:?，。；：？]", line.text.lower())
        if PREMISE.search(clause) and not NO_PICK.search(clause) and settles(clause)
    ]


def _counted(notes: Sequence[Passage], number: str, prompt: Sequence[Passage]) -> list[Passage]:
    """The notes that end with the number, or count with it something that the prompt does not."""
    last = rf"(^#|[:：=]|\b(is|be|get)|[是为])\s*{re.escape(number)}[^\w?？]*$"
    found = [line for line in notes if re.search(last, line.text)]
    if not number.isdigit() or int(number) < 3:  # one and two are too common to tell anything
        return found
    texts = {line: OF_THE_WORK.sub("", MARKS.sub("", line.text)) for line in [*notes, *prompt]}
    # A hint has small numbers of its own, but a comment seldom has one that the prompt lacks.
    bare = rf"(?<![a-z\d_.,第(（/*^-]){number}(?![a-z\d_)）%/]|[.,]\d)"
    counting = [p for p, text in texts.items() if p.kind != "hint" and re.search(bare, text, re.I)]
    if number in COUNTS:
        count = rf"(?<![a-z\d.,第])({number}|{COUNTS[number]})(( [a-z]+)? [a-z]{{3,}}s\b| ?个)"
        counting += [line for line, text in texts.items() if re.search(count, text, re.I)]
    return found + (counting if set(counting).isdisjoint(prompt) else [])


def _options(prompt: Sequence[Passage], labels: set[str]) -> dict[str, Passage]:
    """The text of each option that is listed, on a line of its own or several to a line."""
    opening = r"(?:\[[ x]\]|<\w[^<>]*>|[^\w\s]|_|(?<=[-\]]) ){0,9}"
    label = "|".join(map(re.escape, labels))
    option = re.compile(
        rf"(?:^|(?<=\s)){opening}({label})(?:[*_`]*[.)、．）:：]|\*\*| \||\W*$)", re.I
    )
    found: dict[str, Passage] = {}
    for line in prompt:
        text = FORMULA.sub(lambda tex: "x*" if STRESSED.search(tex[0]) else "x", line.text)
        runs = groupby(option.finditer(text), lambda start: start[1].lower())  # "(a) Panel A."
        starts = [next(run) for _, run in runs]
        for start, end in zip(starts, [*(s.start() for s in starts[1:]), None], strict=False):
            if len(starts) > 1 or not text[: start.start()].strip("| "):
                own = line._replace(text=text[start.start() : end].strip())
                found.setdefault(start[1].lower(), own)
    return found


def _words(option: str) -> str:
    """
    >>> _words("- **(b)** the median.")
    'median'
    """
    words = re.sub(r"^\W*\w\W+(the |an? )?|\W+$", "", option.lower())
    return words if len(words.encode()) > 3 else option


def _decorated(options: Mapping[str, Passage], right: set[str]) -> list[Passage]:
    """The right options, if one mark parts them from all the others."""
    marks = {label: set(DECORATION.findall(option.text)) for label, option in options.items()}
    for label, option in options.items():  # capitals, too many for an acronym
        if re.fullmatch(r"\W*\w\W+[^a-z]*[A-Z][A-Z ]{4}[A-Z][^a-z]*", option.text):
            marks[label].add("capitals")
    bearers = [{o for o in marks if mark in marks[o]} for mark in set().union(*marks.values())]
    crossed_out = {label for label in marks if "~~" in marks[label]}
    parted = right < marks.keys() and (right in bearers or crossed_out == marks.keys() - right)
    return [options[label] for label in right] if parted else []


def _named(text: str, labels: Set[str], end: str = "") -> set[str]:
    """The options that a text names: not one within a longer one, nor the article "a".

    >>> sorted(_named("所以不拒绝", {"拒绝", "不拒绝"})), sorted(_named("b, a robust one", {*"ab"}))
    (['不拒绝'], ['b'])
    """
    text = FORMULA.sub("x", text)
    if {*map(len, labels)} == {1}:  # several choices may be run together, as in AC
        together = rf"\b[{re.escape(''.join(labels).upper())}]{{2,}}\b"
        text = re.sub(together, lambda run: ",".join(run[0]), text, flags=re.A)
    longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    word = re.compile(rf"(?<![A-Za-z0-9_'.])(?:{longest_first})(?![A-Za-z0-9_'])", re.I)
    nouns = {found: text[: found.start()].lower().split()[-1:] for found in word.finditer(text)}
    # As in "curve a rises and curve b falls".
    labelled = [noun for found, noun in nouns.items() if found[0].lower() != "a"]
    return {
        found[0].lower()
        for found, noun in nouns.items()
        if re.match(end, text[found.end() :])
        if not ARTICLE.match(text, found.start()) or noun and noun in labelled
    }


def _alone(
    lines: Sequence[Passage], right: set[str], wrong: set[str], end: str = ""
) -> list[Passage]:
    """The lines that name the right options, if no wrong one is named in the same way."""
    fair = [line for line in lines if not NO_PICK.search(SENTENCE_END.split(line.text)[-1])]
    named = {line: _named(line.text, right | wrong) for line in fair}
    picked = {line: _named(line.text, right | wrong, end) for line in fair}
    if any(picked[line] & wrong for line in fair if not right <= named[line]):
        return []
    return [line for line in fair if named[line] == right and picked[line]]
