"""One turn of a duel as a picture, and a whole fight as an animated GIF.

A picture shows a `Scene`, the snapshot of a fight after a turn. Each hero has a *panel*, with from
top to bottom: its name, its stats, a *badge* for each power, bars of life and mana, its stun, and
its move. The turn's narration is below the two panels.

Positions are in pixels from the top left corner. A text's `anchor` is Pillow's: "lm", "mm" and "rm"
put its left end, its middle or its right end at the position.
"""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from duel_env.base.canvas import FAINT, HEIGHT, INK, PAPER, TRACK, WIDTH, text_width, write_text
from duel_env.common.language import numeral, placed, tr
from duel_env.common.text import shorten_apart
from duel_env.duel.engine.fighter import STUN_LIMIT, TAUNTED
from duel_env.duel.moves import MOVE_COLOURS
from duel_env.duel.powers import Power
from duel_env.duel.rendering.narration import Scene, Side, power_name
from duel_env.jit.tally import ONGOING

_MARGIN = 24
_PANEL = 280  # The width of a panel.

_LIFE = "#c62f45"
_LOST = "#f2b3bc"
_MANA = "#3566d6"
_STUN = "#8a4fc7"
_GOLD = "#ffd54a"

_MOST_LINES = 7  # Of narration.
_LINE_LENGTH = 82  # In characters.
_LONGEST_TEXT = 200  # A text is cut to this many characters before it is measured.
_NAME_SIZE = 20
_WINNER_ROOM = 90  # The width that the winner's label takes from its name.
_POWER_ROWS = 2
_BADGE_TEXT_SIZE = 11
_OVERFLOW_ROOM = 28  # Kept free in the last row of badges, for the count of those left out.

_GIF_COLOURS = 128
_MOST_FRAMES = 501
_FRAME_MS = 1_200
_FIRST_FRAME_MS = 2_400
_LAST_FRAME_MS = 4_000
_LONGEST_NAME = 40  # In characters.


class _Badge(NamedTuple):
    """Where a power's badge goes. `x` is measured from the left of the panel."""

    x: int
    row: int
    width: int


def draw_scene(scene: Scene) -> Image.Image:
    """The picture of one turn."""
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    pen = ImageDraw.Draw(image)
    title = tr("Turn {turn:,}", turn=scene.turn) if scene.turn else tr("Start")
    if scene.result != ONGOING and scene.winner is None:
        title = placed(title, tr("a draw"))
    _write(pen, (WIDTH // 2, 14), title, size=14, colour=FAINT, anchor="mm")
    hero, opponent = scene.sides
    _draw_panel(pen, scene, hero, left=_MARGIN)
    _draw_panel(pen, scene, opponent, left=WIDTH - _MARGIN - _PANEL)
    pen.line((_MARGIN, 254, WIDTH - _MARGIN, 254), fill=TRACK, width=2)
    _draw_narration(pen, scene)
    return image


def animate(scenes: Sequence[Scene]) -> bytes:
    """A looping GIF. A very long fight shows evenly spaced turns, and its last."""
    stride = math.ceil(len(scenes) / _MOST_FRAMES)
    shown = [*scenes[:-1:stride], scenes[-1]]
    frames = [
        draw_scene(scene).quantize(_GIF_COLOURS, Image.Quantize.FASTOCTREE) for scene in shown
    ]
    middle_durations = [_FRAME_MS] * (len(frames) - 2)
    durations = [_FIRST_FRAME_MS, *middle_durations, _LAST_FRAME_MS]
    content = io.BytesIO()
    frames[0].save(
        content, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return content.getvalue()


def _draw_narration(pen: ImageDraw.ImageDraw, scene: Scene) -> None:
    lines = [
        part for line in scene.lines for part in textwrap.wrap(line, _LINE_LENGTH, max_lines=2)
    ]
    if len(lines) > _MOST_LINES:
        # Keep the end: the panels already show the moves, and the last line may be the verdict.
        kept = _MOST_LINES - 1
        lines = ["…", *lines[-kept:]]
    for number, line in enumerate(lines):
        _write(pen, (_MARGIN, 271 + 19 * number), line, size=13, room=WIDTH - 2 * _MARGIN)


def _draw_panel(pen: ImageDraw.ImageDraw, scene: Scene, side: Side, left: int) -> None:
    """One hero's half of the picture, from top to bottom."""
    state = side.state
    _draw_name(pen, scene, side, left)
    _draw_stats(pen, side, left)
    _draw_powers(pen, side, scene.fired(side), left)
    _draw_bar(
        pen,
        left,
        top=122,
        name=tr("life"),
        value=state.life,
        most=state.hp,
        colour=_LIFE,
        lost=state.lost,
    )
    _draw_bar(
        pen, left, top=158, name=tr("mana"), value=state.mana, most=state.max_mana, colour=_MANA
    )
    _draw_conditions(pen, scene, side, left)
    if scene.turn:
        _draw_move(pen, scene, side, left)


def _draw_name(pen: ImageDraw.ImageDraw, scene: Scene, side: Side, left: int) -> None:
    """The hero's name, with a label if it has won."""
    right = left + _PANEL
    wins = side is scene.winner
    room = _PANEL - _WINNER_ROOM if wins else _PANEL
    write_text(pen, (left, 38), _fitting_name(scene, side, room), _NAME_SIZE, INK)
    if wins:
        pen.rounded_rectangle((right - 80, 26, right, 50), radius=6, fill=_GOLD)
        _write(pen, (right - 40, 38), tr("WINNER"), size=14, anchor="mm")


def _draw_stats(pen: ImageDraw.ImageDraw, side: Side, left: int) -> None:
    """The stats on one line, in smaller type if it is long."""
    state = side.state
    stats = {
        tr("att"): state.attack,
        tr("dmg"): state.damage,
        tr("armour"): state.armour,
        tr("speed"): state.mana_speed,
    }
    shown = "   ".join(f"{name} {value}" for name, value in stats.items())
    _write(pen, (left, 62), shown, size=12 if len(shown) < 44 else 9, colour=FAINT)


def _draw_conditions(pen: ImageDraw.ImageDraw, scene: Scene, side: Side, left: int) -> None:
    """The stun points, if the foe can stun, and whether the hero is stunned or taunted."""
    state = side.state
    if Power.STUNNER in scene.foe_of(side).powers:
        _write(pen, (left, 201), tr("stun"), size=13, colour=FAINT)
        for point in range(STUN_LIMIT):
            lit = state.stunned or point < state.stun_points
            pen.circle((left + 48 + 18 * point, 201), radius=6, fill=_STUN if lit else TRACK)
    label = ""
    if state.life and state.stunned:
        label = tr("stunned")
    elif state.life and state.taunt_role == TAUNTED:
        label = tr("taunted")
    _write(pen, (left + _PANEL, 201), label.upper(), size=13, colour=_STUN, anchor="rm")


def _draw_move(pen: ImageDraw.ImageDraw, scene: Scene, side: Side, left: int) -> None:
    """A banner with the move played, and with the hero's roll if both attacked."""
    state = side.state
    right = left + _PANEL
    pen.rounded_rectangle((left, 214, right, 246), radius=8, fill=MOVE_COLOURS[state.move])
    move = side.move_name.upper()
    if scene.is_clash:
        _write(pen, (left + 12, 230), move, size=17, colour="white")
        wins = state.rolled > scene.foe_of(side).state.rolled
        _draw_die(pen, right - 4, state.rolled, state.die, wins)
    else:
        _write(pen, (left + _PANEL // 2, 230), move, size=17, colour="white", anchor="mm")


def _fitting_name(scene: Scene, side: Side, room: int) -> str:
    """The side's name, shortened to fit in `room` pixels while it still differs from the other."""
    names = [each.name for each in scene.sides]
    seat = 1 if side is scene.sides[1] else 0
    for length in range(_LONGEST_NAME, 3, -1):
        name = shorten_apart(names, length)[seat]
        if text_width(name, _NAME_SIZE) <= room:
            return name
    return "…"


def _draw_powers(pen: ImageDraw.ImageDraw, side: Side, fired: set[Power], left: int) -> None:
    """A badge for each power: lit as it fires, and struck out once it is forgotten."""
    powers = side.powers
    badges = _lay_out_badges(powers)
    if len(badges) < len(powers):
        # Not all fit, so those that fired come first, and the rest are counted.
        powers.sort(key=lambda power: power not in fired)
        badges = _lay_out_badges(powers)
        left_out = f"+{len(powers) - len(badges)}"
        _write(pen, (left + _PANEL, 103), left_out, _BADGE_TEXT_SIZE, FAINT, anchor="rm")
    for power, badge in zip(powers, badges, strict=False):
        start = left + badge.x
        end = start + badge.width
        y = 83 + 20 * badge.row
        is_lit = power in fired
        pen.rounded_rectangle((start, y - 8, end, y + 8), radius=8, fill=_GOLD if is_lit else TRACK)
        _write(pen, (start + 6, y), power_name(power), _BADGE_TEXT_SIZE, INK if is_lit else FAINT)
        if not side.state.powers & power.bit:
            pen.line((start + 4, y, end - 4, y), fill=INK)


def _lay_out_badges(powers: Sequence[Power]) -> list[_Badge]:
    """The badges of as many of the powers as fit, from left to right and then row by row."""
    badges = []
    x = 0
    row = 0
    for power in powers:
        width = int(text_width(power_name(power), _BADGE_TEXT_SIZE)) + 12
        is_last_row = row == _POWER_ROWS - 1
        room = _PANEL - _OVERFLOW_ROOM if is_last_row else _PANEL
        if x + width > room:
            if is_last_row:
                break
            x = 0
            row += 1
        badges.append(_Badge(x, row, width))
        x += width + 4
    return badges


def _draw_die(pen: ImageDraw.ImageDraw, right: int, rolled: int, sides: int, wins: bool) -> None:
    """A roll and the size of its die, lit if it is the higher one."""
    width = max(26, int(text_width(str(rolled), size=15)) + 10)
    fill = _GOLD if wins else "white"
    pen.rounded_rectangle((right - width, 218, right, 242), radius=5, fill=fill)
    _write(pen, (right - width // 2, 230), str(rolled), size=15, anchor="mm")
    _write(pen, (right - width - 6, 230), f"d{sides}", size=13, colour="white", anchor="rm")


def _draw_bar(
    pen: ImageDraw.ImageDraw,
    left: int,
    top: int,
    name: str,
    value: int,
    most: int,
    colour: str,
    lost: int = 0,
) -> None:
    """A labelled gauge. What was `lost` this turn shows in a paler colour."""
    _write(pen, (left, top + 4), name, size=13, colour=FAINT)
    amounts = f"{numeral(value)} / {numeral(most)}"
    _write(pen, (left + _PANEL, top + 4), amounts, size=13, anchor="rm")
    for amount, fill in ((most, TRACK), (min(most, value + lost), _LOST), (value, colour)):
        if amount:
            pen.rectangle((left, top + 14, left + _PANEL * amount / most, top + 27), fill)


def _write(
    pen: ImageDraw.ImageDraw,
    at: tuple[int, int],
    text: str,
    size: int,
    colour: str = INK,
    anchor: str = "lm",
    room: int = _PANEL,
) -> None:
    """Write one line, cut short with an ellipsis if it is wider than `room` pixels."""
    text = text[:_LONGEST_TEXT]
    while text_width(text, size) > room:
        text = text[:-2] + "…"
    write_text(pen, at, text, size, colour, anchor)
