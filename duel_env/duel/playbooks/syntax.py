"""The text of a playbook, as people type it in English or French."""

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

_NAMES = {
    "life": ("life", "hp", "health", "life points", "vie", "pv", "points de vie"),
    "mana": ("mana", "mana points", "points de mana"),
    "stun_points": ("stun points", "stun", "points d'étourdissement", "étourdissement"),
    "stunned": ("stunned", "is stunned", "étourdi", "assommé", "est étourdi", "est assommé"),
}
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
        for term, names in _NAMES.items()
        for name in names
    },
)
_WORDS = {
    *(N_("if"), N_("and"), N_("else"), N_("life"), N_("stun_points"), N_("stunned")),
    *(N_("opponent_life"), N_("opponent_mana"), N_("opponent_stun_points"), N_("opponent_stunned")),
}
_TRUTHS = {"true": 1, "yes": 1, "vrai": 1, "oui": 1, "false": 0, "no": 0, "faux": 0, "non": 0}
_SIGNS = {"≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≠": "!="}
_TYPOGRAPHY = str.maketrans(_SIGNS | dict.fromkeys("−–—‐", "-"))
_OPERATORS = {"=<": "<=", "=>": ">=", "==": "=", "===": "="}
_MIRRORED = {"<=": ">=", ">=": "<=", "<": ">", ">": "<", "=": "="}

_IF = r"(?:(?:else|sinon),?\s++)?(?:if|si)|elif|elseif"
_ELSE = r"else|sinon|otherwise"
_BULLET = re.compile(r"""(?:[-*•>|"'`«“\s]|\d++[.)])*+""")
_KEYWORD = re.compile(rf"\b(?:(?P<if>{_IF})|{_ELSE})\b", re.IGNORECASE)
_THEN = re.compile(r"(?:(?::|->|→|⇒|\bthen\b|\balors\b)\s*+)++|=>(?!.*[:→⇒])", re.IGNORECASE)
_AND = re.compile(r"\b(?:and|et)\b|&&?", re.IGNORECASE)
_OR = re.compile(r"\b(?:or|ou)\b|\|", re.IGNORECASE)
_NOT = re.compile(r"\b(?:not|non|pas)\b|!(?!=)", re.IGNORECASE)
_NOT_ALL = re.compile(rf"(?:{_NOT.pattern})\s*+\([^)]*?(?:{_AND.pattern})", re.IGNORECASE)
_TRUTH = re.compile(rf"([^<>=!]{{1,60}}+)=++\s*+({'|'.join(_TRUTHS)})", re.IGNORECASE)
_OPERATOR = re.compile(r"([<>=!][<>=\s]*+)")
_UNFINISHED = re.compile(r"(?::|->|→|⇒|\b(?:then|alors|and|et|else|sinon))$", re.IGNORECASE)
_PUNCTUATION = " \t.,;|\"'`«»“”"
_MIX = N_("a mix looks like 'boule(10%) charge(100%)'")
_EXAMPLE = N_("a line looks like 'if mana >= 4: boule' or 'else: att'")


def spoken(script: object) -> str:
    """A playbook or a line in the reader's language, which `read_line` reads too."""
    return re.sub(r"[a-z_]+", lambda w: tr(w[0]) if w[0] in _WORDS else w[0], str(script))


def is_playbook(text: str) -> bool:
    """Whether text that may be a chain or a playbook has a line of the latter."""
    return any(_KEYWORD.match(line) for _, line in split_lines(text[:10_000]))


def split_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line of the playbook, with the number of the text's line on which it starts."""
    start = 0
    line = ""
    for number, typed in enumerate(re.split(r"\r*\n|\r", text), 1):
        typed = re.sub("[²³¹⁰⁴-⁹]", "^", typed)  # They would become plain digits.
        rest = " ".join(plain_text(typed).partition("#")[0].translate(_TYPOGRAPHY).split())
        rest = _BULLET.sub("", rest, count=1)
        cuts = {0, *(keyword.start() for keyword in _KEYWORD.finditer(rest)), len(rest)}
        for part in (rest[first:last].strip() for first, last in pairwise(sorted(cuts))):
            goes_on = _AND.match(part) or _THEN.match(part) or _UNFINISHED.search(line[-8:])
            if line and goes_on and not _KEYWORD.match(part):
                line += f" {part}"
                continue
            if line:
                yield start, line
            start = number
            line = part
    if line:
        yield start, line


def read_line(line: str) -> tuple[tuple[Condition, ...], Chain]:
    """A line's tests, of which `else` has none, and its play."""
    if not (keyword := _KEYWORD.match(line)):
        raise InputError(
            tr("cannot read {line}: {example}", line=quote(line), example=tr(_EXAMPLE))
        )
    rest = line[keyword.end() :].strip()
    if not keyword["if"]:
        return (), _read_play(rest[then.end() :] if (then := _THEN.match(rest)) else rest)
    if not (then := _THEN.search(rest)):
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
    if not (text := text.strip(_PUNCTUATION)):
        raise InputError(tr("the move is missing: {example}", example=tr(_EXAMPLE)))
    if not re.search(r"[\d(\[]", text):
        if MOVES.get(text) is None and len(text.split()) > 1:
            raise InputError(
                tr("{text} is neither one move nor a chain: {mix}", text=quote(text), mix=tr(_MIX))
            )
        return Chain((Link(MOVES.read(text), 100),))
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
    """One, or two for `3 <= mana <= 7`."""
    text = text.strip().removeprefix("(").removesuffix(")").strip()
    flag = text
    holds = 1
    if truth := _TRUTH.fullmatch(text):
        flag = truth[1]
        holds = _TRUTHS[fold(truth[2])]
    elif re.search("[<>=]", text):
        parts = _OPERATOR.split(text)
        return [_read_test(*parts[at : at + 3]) for at in range(0, len(parts) - 1, 2)]
    term = _TERMS.get(_NOT.sub(" ", re.sub(r"\b[nN]['’]", "", flag))) or ""
    if not term.endswith("stunned"):
        raise InputError(
            tr("cannot read the test {text}: a test looks like 'mana >= 4'", text=quote(text))
        )
    return [Condition(term, "=", (holds + len(_NOT.findall(flag))) % 2)]


def _read_test(left: str, written: str, right: str) -> Condition:
    test = quote(f"{left}{written}{right}".strip())
    operator = _OPERATORS.get(sign := "".join(written.split()), sign)
    if operator not in _MIRRORED:
        raise InputError(
            tr(
                "in {test}, {sign} is none of {listed}",
                test=test,
                sign=quote(sign),
                listed=", ".join(_MIRRORED),
            )
        )
    # All goes to the left: `added - taken operator number`.
    added = list[str]()
    taken = list[str]()
    number = 0
    for side, text in ((1, left), (-1, right)):
        atoms = list(_read_sum(text, test))
        if sum(isinstance(atom, int) for _, atom in atoms) > 1:
            raise InputError(
                tr(
                    "{test} has two numbers in a row: a range looks like '2 <= mana <= 4'",
                    test=test,
                )
            )
        for factor, atom in atoms:
            if isinstance(atom, str):
                (added if side * factor > 0 else taken).append(atom)
            else:
                number -= side * factor * atom
    if not added:
        added, taken, number, operator = taken, added, -number, _MIRRORED[operator]
    if len(added) != 1 or len(taken) > 1:
        raise InputError(
            tr("{test} must compare a term with a number, or with one other term", test=test)
        )
    return Condition(added[0], operator, number, *taken).checked()


def _read_sum(text: str, test: str) -> Iterator[tuple[int, str | int]]:
    """Each term or number of one side, with its sign."""
    whole = re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", _keep_unless_hyphen, text.strip())
    parts = re.split(r"([+-])", whole if whole.startswith(("+", "-")) else f"+{whole}")
    for sign, atom in zip(parts[1::2], parts[2::2], strict=True):
        yield int(f"{sign}1"), _read_atom(atom.strip(), test)


def _keep_unless_hyphen(dash: re.Match[str]) -> str:
    """`life-mana` is a difference, and `opponent-mana` a term."""
    before = re.split(r"[+-]", dash.string[: dash.start()][-60:])[-1]
    after = re.split(r"[+-]", dash.string[dash.end() :][:60])[0]
    return " " if _TERMS.get(before + after) or not _TERMS.get(before) else "-"


def _read_atom(text: str, test: str) -> str | int:
    if not text:
        raise InputError(tr("a term or a number is missing in {test}", test=test))
    if "%" in text:
        raise InputError(tr("in {test}, life and mana are in points, not in percent", test=test))
    if re.fullmatch(r"[\d\s.,'’_]+", text):
        return whole_number(0, LARGEST_STAT)(text)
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
    if (term := _TERMS.get(text)) is None:
        raise unknown(N_("term"), text, TERMS)
    return term
