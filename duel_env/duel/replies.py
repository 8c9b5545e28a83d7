"""Reading the move out of a language model's reply, in English or French.

A move is taken only where the reply gives it as its answer. Prose also names moves that it weighs,
refuses or expects, and no pattern tells those from the one that it chooses. The steps are:

1. Drop the model's reasoning, such as a `<think>` block.
2. Normalise the rest: JSON objects become tags, and case, accents and Markdown go.
3. Find the *answers*: places that are marked as one, such as "Move: defend".
4. Take the last answer's move, unless another answer differs or the text after it takes it back.
"""

import json
import re
import unicodedata

from duel_env.duel.moves import Move

_REASONING = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning|reflection|analysis|scratchpad)"
_REASONING_START = re.compile(
    rf"(?i:[<\[◁]{_REASONING}[>\]▷]|<\|(?:begin_of_thought|start_thinking|channel\|>analysis))"
    r"|\Aanalysis[A-Z]"
)
_REASONING_END = re.compile(
    rf"(?i:[<\[◁]/{_REASONING}[>\]▷]|<\|(?:end_of_thought|end_thinking)\|>)"
    r"|<\|channel\|>final<\|message\|>|assistantfinal"
)
# A tag beside the answer's explains it, as a second key of a JSON object does.
_EXPLANATION = re.compile(r"(</(?:move|answer|action)>)\s*<reasoning>[^<]*</reasoning>\s*\Z")
_DECORATION = re.compile(
    r"<\|\w+\|>|</s>|<end_of_turn>|</?(?:b|strong|em|code|p)>"  # Special tokens, and HTML.
    r"|```\w+\n|[*_`\"«»“”$]|\\?[\[\]]|\\[()]|(?<!\w)'|'(?!\w)"  # Markdown, quotes and LaTeX.
)
_LATEX_FONT = re.compile(r"(?:\\(?:text|math)\w{0,6}\{){1,3}([^{}]*)\}")
_CROSSED_OUT = "❌❎✖✗✘🚫⛔👎"  # Other emoji are decoration.

# The patterns below are for what `_plain` gives: lower case, with no accents or decoration.
_MOVE_WORDS = {
    Move.ATTACK: r"att|attack(?:ing)?|attaqu(?:e|er|ez|ons)",
    Move.DEFEND: r"def|defend(?:s|ing|re|ez|ons)?|defen[cs]e|block|parry|protege|pare",
    Move.CHARGE: r"(?:re)?charg(?:e|er|ez|eons|ing)",
    Move.FIREBALL: r"fire[ -]?ball|boule(?: de feu)?",
}
_ANY_MOVE = rf"(?:{'|'.join(_MOVE_WORDS.values())})\b"
# What introduces an answer, such as "move" or "my final answer".
_LABEL = (
    r"(?:(?:my|your|the|mon|ma|la|le|final|best|chosen|selected|optimal|recommended|meilleur) ?)"
    r"{0,3}"
    r"(?:move|answer|action|choice|decision|response|coup|mouvement|reponse|choix)"
    r"(?: finale?| choisie?)?"
)
# One short sentence: a move, and none but these few words around it.
_SENTENCE = re.compile(
    r"(?:(?:so|therefore|thus|ok|okay|sure|donc|alors),? )?"
    rf"(?:(?:{_LABEL}(?: here)?(?: is| est)?|i|you choose|je|j|let's|let me|il faut)[ ':]+"
    r"(?:(?:will|ll|shall|should|am|m|going|go|with|choose|pick|select|play|to|now|vais|dois"
    r"|decide|think i|choisis|joue|opte pour|me|de|d)[ ':]+)*)?"
    r"(?:(?:use|cast|throw|launch|lance|lancer|utilise|se|me|a|an|the|my|une|la|ma|l)[ ']){0,2}"
    rf"(?P<move>{_ANY_MOVE})"
    r"(?: (?:myself|up|mana|(?:my|mon|du) mana|(?:the |my )?(?:opponent|enemy)|l'adversaire"
    r"|to gain mana|pour gagner du mana))?"
    r"(?: (?:now|again|instead|this turn|maintenant|ce tour))?"
    r"(?:,? (?:because|since|car|parce|puisque)\b[^.!?]*)?[ .!]*"
)
_LONGEST_SENTENCE = 200  # In characters.

_MARGIN = r"(?:[#>•{-]{1,6} ?|\d[.)] ){0,3}"  # A heading's marks, or a bullet.
# An answer after a label, in a tag, or in a LaTeX box.
_MARKED_ANSWERS = (
    re.compile(
        rf"(?:^{_MARGIN}(?:{_LABEL} ?[:=]|(?:the|my) (?:final )?answer is:?|my move is:?)"
        r"|\A(?:my )?next move:)"
        # The answer stops where a comment on it starts.
        r" ?(?P<answer>[^ \n][^\n]*?)"
        r"(?=$|[.!,;:(}—–]| -| (?:because|since|as|to|for|so that|against|car|parce|pour|contre)\b"
        rf"| (?:with|avec) (?![^\n]{{0,12}}{_ANY_MOVE}))",
        re.MULTILINE,
    ),
    re.compile(rf"<(?P<tag>{_LABEL}) ?>(?P<answer>[^<]*)</(?P=tag) ?>"),
    re.compile(r"\\(?:boxed|fbox) ?\{(?P<answer>[^{}]*)\}"),
)
_LINE = re.compile(r"^(?:> ?)?(?P<answer>.+)", re.MULTILINE)
_MOVE_ALONE = re.compile(rf"{_ANY_MOVE}[ .!]*")
_LABEL_ALONE = re.compile(rf"{_MARGIN}{_LABEL} ?:?")
# The end of a line that announces the answer on the next one.
_ANNOUNCEMENT = re.compile(
    rf"(?:^|[.!,] |\b(?:so|donc|is) ){_MARGIN}"
    rf"(?:{_LABEL}(?: is| est)?|i(?: will|'ll)?(?: choose| play| pick)?|je (?:choisis|joue)) ?:$"
)
_FINAL_LABEL = re.compile(rf"^(?={_MARGIN}(?:final answer|reponse finale) ?[:\n])", re.MULTILINE)
_JSON_OBJECT = re.compile(r'\{\s*"')

# These can only set an answer aside, and never choose one.
_CLAUSE_END = re.compile(r"[.!?;,}]|(?<![:{])\n|</[\w ]+>|\b(?:so|therefore|donc)\b")
# Before an answer: it is the opponent's move, or one that is negated, supposed or for another turn.
_NOT_A_CHOICE = re.compile(
    r"\A\W*(?:the |my |l')?(?:opponent|enemy|adversaire|ennemi|he|his|its|they|their|son)\b"
    r"|n't\b|\b(?:not|cannot|never|avoid|worst|rejected|if|instead of|example|alternative"
    r"|last move|previous|next turn|pas|jamais|eviter|pire|si|exemple|dernier|prochain tour)\b"
)
_PREFERRED = re.compile(rf"({_ANY_MOVE}) (?:is|est) (?:better|best|safer|mieux|preferable)")
# After an answer: an alternative, a condition, a question mark or a plain "no".
_SECOND_THOUGHT = re.compile(
    r"\A[^\w\n]*(?:or|ou|is|est|would|serait)\b(?! (?:my|the best|best|mon|le meilleur)\b)"
    r"|\A\W*(?:or|ou)\b"
    r"|\A[ ,;(>—–-]*(?:\?|(?:if|si|but|mais|unless|sauf|otherwise)\b"
    rf"|(?:and )?{_ANY_MOVE} ?(?:[,;/)]|$|(?:or|ou|and|et)\b))"
    r"|(?:^|[.!?,(—–-] ?)(?:but |mais )?(?:(?:no|non|no wait) ?[,.!:—–]|scratch that)",
    re.MULTILINE,
)
# These take an answer back only if another move is named after them.
_CORRECTION = re.compile(
    r"\b(?:actually|wait[,.!]|hmm+|oops|sorry|correction|on second thoughts?|on reflection"
    r"|en fait|attends[,.!]|finalement|pardon)"
)


def read_move(reply: str) -> Move | None:
    r"""Read the move that a reply gives as its answer, as `DuelText-v0` does.

    All text up to the last end of reasoning, such as `</think>`, is dropped. An answer is then a
    label that starts a line ("Move: defend"), a key of a JSON object, a tag, a `\boxed{}`, a first
    or last line of the move alone, or the whole reply if it is one short sentence.

    Args:
        reply: Any text, in English or French.

    Returns:
        The move, or None if the reply is invalid: it gives no answer, gives answers that differ,
        takes its answer back, or ends in the middle of its reasoning.

    Examples:
        >>> from duel_env import read_move
        >>> read_move("Move: defend").name
        'DEFEND'
    """
    text = _REASONING_END.split(_EXPLANATION.sub(r"\1", reply))[-1]
    if _REASONING_START.search(text):
        return None
    text = _FINAL_LABEL.split(_plain(_json_as_tags(text)))[-1]
    answers = _answers_in(text)
    if not answers:
        return _move_of(text.lstrip("#>•- "))
    last = max(answers, key=lambda answer: answer.start("answer"))
    move = _move_of(last["answer"])
    # An earlier label with no move may be an echo of the form that was asked for.
    agree = all(_move_of(answer["answer"]) in (move, None) for answer in answers)
    return move if agree and not _takes_back(text[last.end() :], move) else None


def _json_as_tags(text: str) -> str:
    """Replace each JSON object by its own answers, so that nothing quoted or nested is read."""
    decoder = json.JSONDecoder(object_pairs_hook=list, strict=False)
    parts = []
    end = 0
    while found := _JSON_OBJECT.search(text, end):
        try:
            pairs, after = decoder.raw_decode(text, found.start())
        except (ValueError, RecursionError):
            break
        parts.append(text[end : found.start()])
        for key, value in pairs:
            if _LABEL_ALONE.fullmatch(_plain(key)):
                parts.append(f"<move>{value if isinstance(value, str) else ''}</move>")
        parts.append("{}")
        end = after
    return "".join(parts) + text[end:]


def _plain(text: str) -> str:
    """Lower case, with no accents, emoji, decoration, blank lines or runs of spaces."""
    letters = unicodedata.normalize("NFKD", re.sub("[‘’]", "'", text)).casefold()
    # The Unicode categories of accents, of symbols such as emoji, and of invisible characters.
    dropped = {
        ord(letter): None
        for letter in set(letters).difference(_CROSSED_OUT)
        if unicodedata.category(letter) in ("Mn", "So", "Cf")
    }
    bare = _LATEX_FONT.sub(r"\1", "\n".join(letters.translate(dropped).splitlines()))
    lines = (" ".join(line.split()) for line in _DECORATION.sub("", bare).splitlines())
    return "\n".join(line for line in lines if line.strip("-="))


def _answers_in(text: str) -> list[re.Match[str]]:
    """The places where an answer stands, except those whose clause says that it is no choice."""
    marked = [found for form in _MARKED_ANSWERS for found in form.finditer(text)]
    answers = []
    for answer in [*marked, *_answers_on_a_line(text)]:
        before = text[max(0, answer.start() - _LONGEST_SENTENCE) : answer.start()]
        if not _NOT_A_CHOICE.search(_CLAUSE_END.split(before)[-1]):
            answers.append(answer)
    return answers


def _answers_on_a_line(text: str) -> list[re.Match[str]]:
    """A move alone on the first line, on the last, or on the one below a label."""
    lines = list(_LINE.finditer(text))
    alone = [number for number, line in enumerate(lines) if _MOVE_ALONE.fullmatch(line["answer"])]
    if len({_move_of(lines[number]["answer"]) for number in alone}) > 1:
        return []  # They are a list, or the headings of a comparison.
    answers = []
    for number in alone:
        is_last = number == len(lines) - 1
        if number == 0 or _is_introduced(lines[number - 1]["answer"], is_last):
            answers.append(lines[number])
    return answers


def _is_introduced(line_above: str, is_last: bool) -> bool:
    """Whether a move that is alone on a line is an answer. After a colon, it may be any move."""
    if _LABEL_ALONE.fullmatch(line_above):
        return True
    if line_above.endswith(":"):
        return is_last and bool(_ANNOUNCEMENT.search(line_above[-_LONGEST_SENTENCE:]))
    return is_last


def _move_of(answer: str) -> Move | None:
    """The move of an answer that is a move's name, or one short sentence that chooses it."""
    answer = answer.strip()
    if len(answer) > _LONGEST_SENTENCE or "\n" in answer:
        return None
    sentence = _SENTENCE.fullmatch(answer)
    if sentence is None:
        return None
    return next(
        move for move, words in _MOVE_WORDS.items() if re.fullmatch(words, sentence["move"])
    )


def _takes_back(rest: str, move: Move | None) -> bool:
    """Whether the text after an answer hedges it, or goes on to choose another move."""
    if _SECOND_THOUGHT.search(rest):
        return True
    if correction := _CORRECTION.search(rest):
        named = re.findall(rf"\b{_ANY_MOVE}", rest[correction.end() :])
        if any(_move_of(word) is not move for word in named):
            return True
    sentences = (each.strip() for each in re.split(r"[.!;\n]|\b(?=so |donc )", rest))
    for sentence in sentences:
        if preferred := _PREFERRED.fullmatch(sentence):
            chosen = _move_of(preferred[1])
        else:  # One that starts with a move's name only weighs that move.
            chosen = None if _MOVE_ALONE.match(sentence) else _move_of(sentence)
        if chosen not in (move, None):
            return True
    return False
