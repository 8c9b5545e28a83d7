"""Reading the move out of a free reply, in English or French."""

import re
import unicodedata

from duel_env.duel.moves import Move

_WORDS = {
    Move.ATTACK: r"att|attack(?:s|ing)?|attaqu(?:e|es|er|ez|ons)",
    Move.DEFEND: r"def|defend(?:s|ing|re|ez|ons)?|defen[cs]e|block|parry|protege|pare",
    Move.CHARGE: r"(?:re)?charg(?:e|es|er|ez|eons|ing)",
    Move.FIREBALL: r"fire[ -]?balls?|boules?(?: de feu)?",
}
_ANY = rf"\b(?:{'|'.join(_WORDS.values())})\b"
_MOVE = {move: re.compile(rf"\b(?:{words})\b") for move, words in _WORDS.items()}

_THINKING = re.compile(r"<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", re.DOTALL)
_MARKUP = re.compile(r"[*_`\"«»“”#]")
_LONGEST = 20_000  # Characters, at the end of a reply: the answer comes after any reasoning.

# Moves that are named without being chosen: refused, only thought of, or the opponent's.
_NOT = r"(?:\b(?:not|cannot|never|avoid|instead of|rather than|pas|jamais|sans|ni|eviter|au lieu"
_NOT += r"|plutot que|if|si|could|pourrais|expect|attends|planning|against|contre)\b|n't)"
_FOE = r"\b(?:opponent|enemy|foe|he|she|they|his|her|their|adversaire|ennemi|il|elle|son|sa)\b"
_MAY = r"(?:'s|'ll| will| can| may| might| is| likely| probably| to| va| peut| risque| de| d')"
_LABEL = r"(?:move|answer|action|choice|coup|reponse|choix)"
_OTHER = rf"(?:{_FOE}(?:'s)?(?: \w+)?|\b(?:alternative|previous|last|dernier|autre)|(?<=\n)next)"
_NOT_CHOSEN = re.compile(
    rf"(?:{_NOT}(?:[ ']+\w+){{0,2}}?|{_FOE}{_MAY}{{0,4}}|{_OTHER} {_LABEL} *(?::|is\b)"
    rf"|\b(?:no|n|ne(?: me)?|(?:mana|up) (?:for a|pour une))\b)[ ']*{_ANY}"
    rf"(?:,? (?:or|nor|ou|ni) {_ANY})*"
    rf"|{_ANY} (?:is not|isn't|is too|n'est pas|est trop)\b"
    r"|\b(?:attack|attaque) (?=(?:with|avec) \w+ (?:fire|boule))"
)
# From the surest way of giving a move to the least sure.
_LABELLED = re.compile(
    rf"(?:\b{_LABEL}'? *(?:[:=]|is\b|est\b)|\b(?:i choose|je choisis)\b"
    r"|<(?:move|answer|action)>|\\boxed)\s*"
    r"([^.(;<}\n]*?)(?:[.(;<}\n]|\Z|,? (?:since|because|as|car|parce)\b|, *'?\w+'? *:)"
)
_ALONE = re.compile(rf"^[^\w\n-]*({_ANY})[^\w\n]*$", re.MULTILINE)
_DECLARED = re.compile(
    r"\b(?:i|je|j)(?:[ ']+(?:will|ll|shall|choose|pick|play|use|cast|throw|to|a|the|vais|choisis"
    rf"|joue|lance|lancer|me|de|d|une|la|l))*[ ']+({_ANY}(?:,? (?:or|ou) {_ANY})*)"
)


def read_move(reply: str) -> Move | None:
    """The move that a reply clearly chooses, if any.

    That is the one after its last label, such as "Move:"; or else the only one that it has alone on
    a line, or after "I", or names at all.
    """
    text = _NOT_CHOSEN.sub(" ", _plain(_THINKING.sub("", reply.casefold())[-_LONGEST:]))
    labelled = [each for each in _LABELLED.findall(text) if _named(each)][-1:]
    for parts in (labelled, _ALONE.findall(text), _DECLARED.findall(text), [text]):
        if named := _named("\n".join(parts)):
            return named[0] if len(named) == 1 else None
    return None


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.replace("’", "'"))
    return _MARKUP.sub("", "".join(c for c in letters if not unicodedata.combining(c)))


def _named(text: str) -> list[Move]:
    return [move for move, words in _MOVE.items() if words.search(text)]
