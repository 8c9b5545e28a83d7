"""Parsing the text of a playbook, as people type it in English or French.

A *playbook* is a list of if/else lines that chooses a hero's move. Its standard form is:

    line := "if" test ("and" test)* ":" play  |  "else:" play
    test := term operator (number | term | term ("+" | "-") number)
    term := ["opponent_"] ("life" | "mana" | "stun_points" | "stunned")
    play := a move  |  a chain, which is a fixed mix such as "boule(10%) charge(100%)"

The parser also takes other spellings, bullets, comments and looser layouts. `split_lines` cuts a
text into the playbook's lines, and `read_line` parses one of them.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from duel_env.common.errors import InputError, unknown, warn
from duel_env.common.language import N_, tr
from duel_env.common.text import fold, quote
from duel_env.duel.chain import MOVES, Chain, Link
from duel_env.duel.playbooks.conditions import TERMS, Condition
from duel_env.parsing.chain_syntax import plain_text
from duel_env.parsing.fields import LARGEST_STAT, Vocabulary, whole_number

_TERM_SPELLINGS = {
    "life": ("life", "hp", "health", "life points", "vie", "pv", "points de vie"),
    "mana": ("mana", "mana points", "points de mana"),
    "stun_points": ("stun points", "stun", "points d'étourdissement", "étourdissement"),
    "stunned": ("stunned", "is stunned", "étourdi", "assommé", "est étourdi", "est assommé"),
}
# The ways of saying whose term it is. The gap takes any of the spellings above.
_OWN = ("{}", "my {}", "own {}", "mon {}", "ma {}", "mes {}")
_THEIRS = (
    *(f"{who} {{}}" for who in ("opponent", "opponent's", "opp", "enemy", "enemy's", "foe")),
    *(f"{who} {{}}" for who in ("their", "adversaire", "l'adversaire", "ennemi")),
    *(f"{{}} {who}" for who in ("adverse", "adverses", "adversaire", "de l'adversaire", "ennemi")),
)
_TERMS = Vocabulary(
    "term",
    {
        form.format(name): prefix + term
        for prefix, forms in (("", _OWN), ("opponent_", _THEIRS))
        for form in forms
        for term, names in _TERM_SPELLINGS.items()
        for name in names
    },
)
_TRANSLATED_WORDS = {
    *(N_("if"), N_("and"), N_("else"), N_("life"), N_("stun_points"), N_("stunned")),
    *(N_("opponent_life"), N_("opponent_mana"), N_("opponent_stun_points"), N_("opponent_stunned")),
}
_TRUTHS = {"true": 1, "yes": 1, "vrai": 1, "oui": 1, "false": 0, "no": 0, "faux": 0, "non": 0}
_SIGNS = {"≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≠": "!="}
_TYPOGRAPHY = str.maketrans(_SIGNS | dict.fromkeys("−–—‐", "-"))
_OPERATORS = {"=<": "<=", "=>": ">=", "==": "=", "===": "="}
# What each operator becomes when the two sides are exchanged.
_MIRRORED = {"<=": ">=", ">=": "<=", "<": ">", ">": "<", "=": "="}

_IF = r"(?:(?:else|sinon),?\s++)?(?:if|si)|elif|elseif"
_ELSE = r"else|sinon|otherwise"
_BULLET = re.compile(r"""(?:[-*•>|"'`«“\s]|\d++[.)])*+""")
_KEYWORD = re.compile(rf"\b(?:(?P<if>{_IF})|{_ELSE})\b", re.IGNORECASE)
# `=>` means "then" only if no colon or arrow follows. Otherwise it is a way to type `>=`.
_THEN = re.compile(r"(?:(?::|->|→|⇒|\bthen\b|\balors\b)\s*+)++|=>(?!.*[:→⇒])", re.IGNORECASE)
_AND = re.compile(r"\b(?:and|et)\b|&&?", re.IGNORECASE)
_OR = re.compile(r"\b(?:or|ou)\b|\|", re.IGNORECASE)
_NOT = re.compile(r"\b(?:not|non|pas)\b|!(?!=)", re.IGNORECASE)
# As in `not (a and b)`.
_NOT_ALL = re.compile(rf"(?:{_NOT.pattern})\s*+\([^)]*?(?:{_AND.pattern})", re.IGNORECASE)
# As in `stunned = true`.
_TRUTH = re.compile(rf"([^<>=!]{{1,60}}+)=++\s*+({'|'.join(_TRUTHS)})", re.IGNORECASE)
_OPERATOR = re.compile(r"([<>=!][<>=\s]*+)")
# The end of a line that must go on in the next one.
_UNFINISHED = re.compile(r"(?::|->|→|⇒|\b(?:then|alors|and|et|else|sinon))$", re.IGNORECASE)
_PUNCTUATION = " \t.,;|\"'`«»“”"
_MIX = N_("a mix looks like 'boule(10%) charge(100%)'")
_EXAMPLE = N_("a line looks like 'if mana >= 4: boule' or 'else: att'")

# How many characters are looked at:
_SNIFFED_LENGTH = 10_000  # At the start of a text, to tell a playbook from a chain.
_ENDING_LENGTH = 8  # At the end of a line, to see whether it is unfinished.
_LONGEST_TERM = 60  # On each side of a dash, to see whether it is part of a term.


def spoken(script: object) -> str:
    """A playbook or a line in the reader's language, which `read_line` reads too."""

    def translate(match: re.Match[str]) -> str:
        word = match.group()
        return tr(word) if word in _TRANSLATED_WORDS else word

    return re.sub(r"[a-z_]+", translate, str(script))


def is_playbook(text: str) -> bool:
    """Whether text that may be a chain or a playbook has a line of the latter."""
    return any(_KEYWORD.match(line) for _, line in split_lines(text[:_SNIFFED_LENGTH]))


def split_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line of the playbook, with the number of the text's line on which it starts.

    One line of text may hold several lines of the playbook, and one of those may span several.
    """
    start = 0
    line = ""
    for number, typed in enumerate(re.split(r"\r*\n|\r", text), start=1):
        for part in _split_at_keywords(_cleaned(typed)):
            if line and _continues(line, part):
                line += f" {part}"
                continue
            if line:
                yield start, line
            start = number
            line = part
    if line:
        yield start, line


def _cleaned(typed: str) -> str:
    """A line of text without its comment and its bullet, and with plain signs and spaces."""
    typed = re.sub("[²³¹⁰⁴-⁹]", "^", typed)  # Superscripts would otherwise become plain digits.
    code, _, _comment = plain_text(typed).partition("#")
    words = code.translate(_TYPOGRAPHY).split()
    return _BULLET.sub("", " ".join(words), count=1)


def _split_at_keywords(text: str) -> list[str]:
    """The pieces of a text, when it is cut before each `if` and each `else`."""
    cuts = {0, len(text)} | {keyword.start() for keyword in _KEYWORD.finditer(text)}
    return [text[first:last].strip() for first, last in pairwise(sorted(cuts))]


def _continues(line: str, part: str) -> bool:
    """Whether `part` is more of `line`, and not the start of the next."""
    if _KEYWORD.match(part):
        return False
    return bool(_AND.match(part) or _THEN.match(part) or _UNFINISHED.search(line[-_ENDING_LENGTH:]))


def read_line(line: str) -> tuple[tuple[Condition, ...], Chain]:
    """Parse one line into its tests, of which `else` has none, and the chain that it plays."""
    keyword = _KEYWORD.match(line)
    if not keyword:
        raise InputError(
            tr("cannot read {line}: {example}", line=quote(line), example=tr(_EXAMPLE))
        )
    rest = line[keyword.end() :].strip()
    if not keyword["if"]:
        then = _THEN.match(rest)  # After `else`, the colon is optional.
        play = rest[then.end() :] if then else rest
        return (), _read_play(play)
    then = _THEN.search(rest)
    if not then:
        raise InputError(
            tr("{line} lacks a colon and a move: {example}", line=quote(line), example=tr(_EXAMPLE))
        )
    condition = rest[: then.start()].strip(_PUNCTUATION)
    if _OR.search(condition) or _NOT_ALL.search(condition):
        raise InputError(
            tr(
                "a line has no 'or', nor a 'not' over several tests: give each case a line of"
                " its own"
            )
        )
    tests = tuple(test for part in _AND.split(condition) for test in _read_tests(part))
    return tests, _read_play(rest[then.end() :])


def _read_play(text: str) -> Chain:
    """What a line plays: a chain, or one move as a chain of one link."""
    text = text.strip(_PUNCTUATION)
    if not text:
        raise InputError(tr("the move is missing: {example}", example=tr(_EXAMPLE)))
    has_percentages = re.search(r"[\d(\[]", text)
    if not has_percentages:
        if MOVES.get(text) is None and len(text.split()) > 1:
            raise InputError(
                tr("{text} is neither one move nor a chain: {mix}", text=quote(text), mix=tr(_MIX))
            )
        return Chain((Link(MOVES.read(text), percent=100),))
    chain = Chain.parse(text)
    if len(chain.links) == 1 and chain.links[0].percent < 100:
        warn(
            tr(
                "{chain} plays every time, since a chain repeats until a link fires: {mix}",
                chain=quote(str(chain)),
                mix=tr(_MIX),
            )
        )
    return chain


def _read_tests(text: str) -> list[Condition]:
    """The tests between two `and`s. There is one, or two for a range such as `3 <= mana <= 7`."""
    text = text.strip().removeprefix("(").removesuffix(")").strip()
    if truth := _TRUTH.fullmatch(text):
        flag, word = truth.groups()
        return [_read_flag_test(text, flag, value=_TRUTHS[fold(word)])]
    if not re.search("[<>=]", text):
        return [_read_flag_test(text, flag=text, value=1)]
    parts = _OPERATOR.split(text)  # Sides and operators, in turn.
    sides = parts[0::2]
    operators = parts[1::2]
    return [
        _read_comparison(left, operator, right)
        for (left, right), operator in zip(pairwise(sides), operators, strict=True)
    ]


def _read_flag_test(text: str, flag: str, value: int) -> Condition:
    """The test that `flag`, such as "not stunned", has this value. `text` is for the error."""
    without_ne = re.sub(r"\b[nN]['’]", "", flag)  # As in "n'est pas étourdi".
    term = _TERMS.get(_NOT.sub(" ", without_ne)) or ""
    if not term.endswith("stunned"):
        raise InputError(
            tr("cannot read the test {text}: a test looks like 'mana >= 4'", text=quote(text))
        )
    negations = len(_NOT.findall(flag))
    return Condition(term, "=", (value + negations) % 2)


def _read_comparison(left: str, written: str, right: str) -> Condition:
    """The test `left written right`, rearranged as `term operator other + number`."""
    test = quote(f"{left}{written}{right}".strip())
    sign = "".join(written.split())
    operator = _OPERATORS.get(sign, sign)
    if operator not in _MIRRORED:
        raise InputError(
            tr(
                "in {test}, {sign} is none of {listed}",
                test=test,
                sign=quote(sign),
                listed=", ".join(_MIRRORED),
            )
        )
    added, subtracted, number = _collect_terms(left, right, test)
    if not added:  # As in `4 <= mana`: multiply both sides by -1.
        added, subtracted = subtracted, added
        number = -number
        operator = _MIRRORED[operator]
    if len(added) != 1 or len(subtracted) > 1:
        raise InputError(
            tr("{test} must compare a term with a number, or with one other term", test=test)
        )
    other = subtracted[0] if subtracted else None
    return Condition(added[0], operator, number, other).checked()


def _collect_terms(left: str, right: str, test: str) -> tuple[list[str], list[str], int]:
    """Move a comparison's terms to the left, and its numbers to the right.

    Returns:
        The terms that are then added, those that are subtracted, and the number on the right.
    """
    added = []
    subtracted = []
    number = 0
    for side_sign, text in ((1, left), (-1, right)):
        atoms = list(_read_sum(text, test))
        if sum(isinstance(atom, int) for _, atom in atoms) > 1:
            raise InputError(
                tr(
                    "{test} has two numbers in a row: a range looks like '2 <= mana <= 4'",
                    test=test,
                )
            )
        for atom_sign, atom in atoms:
            sign = side_sign * atom_sign
            if not isinstance(atom, str):
                number -= sign * atom
            elif sign > 0:
                added.append(atom)
            else:
                subtracted.append(atom)
    return added, subtracted, number


def _read_sum(text: str, test: str) -> Iterator[tuple[int, str | int]]:
    """Each term or number on one side of a comparison, after its sign: 1 or -1."""
    whole = re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", _keep_unless_hyphen, text.strip())
    parts = re.split(r"([+-])", whole if whole.startswith(("+", "-")) else f"+{whole}")
    for sign, atom in zip(parts[1::2], parts[2::2], strict=True):
        factor = 1 if sign == "+" else -1
        yield factor, _read_atom(atom.strip(), test)


def _keep_unless_hyphen(dash: re.Match[str]) -> str:
    """What a dash between letters stands for: minus in `life-mana`, a space in `opponent-mana`."""
    text_before = dash.string[: dash.start()][-_LONGEST_TERM:]
    text_after = dash.string[dash.end() :][:_LONGEST_TERM]
    before = re.split(r"[+-]", text_before)[-1]
    after = re.split(r"[+-]", text_after)[0]
    is_hyphen = _TERMS.get(before + after) or not _TERMS.get(before)
    return " " if is_hyphen else "-"


def _read_atom(text: str, test: str) -> str | int:
    """A term's standard name, or a whole number. `test` is the quoted test, for errors."""
    if not text:
        raise InputError(tr("a term or a number is missing in {test}", test=test))
    if "%" in text:
        raise InputError(tr("in {test}, life and mana are in points, not in percent", test=test))
    if re.fullmatch(r"[\d\s.,'’_]+", text):
        return whole_number(low=0, high=LARGEST_STAT)(text)
    if re.search(r"[^\w\s'’.]|\d", text):  # A vocabulary would skip it, and misread the test.
        raise InputError(
            tr(
                "cannot read {text} in {test}: a test can only add or subtract",
                text=quote(text),
                test=test,
            )
        )
    if _NOT.search(text):
        raise InputError(
            tr("in {test}, 'not' cannot turn a comparison round: change its sign", test=test)
        )
    if "max" in fold(text):
        raise InputError(
            tr("in {test}, write the maximum as a number: it never changes in a fight", test=test)
        )
    term = _TERMS.get(text)
    if term is None:
        raise unknown(N_("term"), text, TERMS)
    return term
