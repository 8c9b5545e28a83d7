"""A turn as a picture, and a fight as an animation."""

import io
import textwrap
from collections.abc import Sequence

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
_PANEL = 280
_LIFE = "#c62f45"
_LOST = "#f2b3bc"
_MANA = "#3566d6"
_STUN = "#8a4fc7"
_GOLD = "#ffd54a"
_MOST_LINES = 7
_POWER_ROWS = 2
_MOST_FRAMES = 501
_FRAME_MS = 1_200
_FIRST_FRAME_MS = 2_400
_LAST_FRAME_MS = 4_000
_LONGEST_NAME = 40


def draw_scene(scene: Scene) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    pen = ImageDraw.Draw(image)
    title = tr("Turn {turn:,}", turn=scene.turn) if scene.turn else tr("Start")
    if scene.result != ONGOING and scene.winner is None:
        title = placed(title, tr("a draw"))
    _write(pen, (WIDTH // 2, 14), title, 14, FAINT, "mm")
    for side, left in zip(scene.sides, (_MARGIN, WIDTH - _MARGIN - _PANEL), strict=True):
        _draw_side(pen, scene, side, left)
    pen.line((_MARGIN, 254, WIDTH - _MARGIN, 254), TRACK, 2)
    lines = [part for line in scene.lines for part in textwrap.wrap(line, 82, max_lines=2)]
    if (
        len(lines) > _MOST_LINES
    ):  # The pictures show the moves, and the last line may be the verdict.
        lines[: 1 - _MOST_LINES] = ["…"]
    for number, line in enumerate(lines):
        _write(pen, (_MARGIN, 271 + 19 * number), line, 13, room=WIDTH - 2 * _MARGIN)
    return image


def animate(scenes: Sequence[Scene]) -> bytes:
    """A looping GIF. A very long fight shows evenly spaced turns, and its last."""
    shown = [*scenes[: -1 : -(-len(scenes) // _MOST_FRAMES)], scenes[-1]]
    frames = [draw_scene(scene).quantize(128, Image.Quantize.FASTOCTREE) for scene in shown]
    durations = [_FIRST_FRAME_MS, *[_FRAME_MS] * (len(frames) - 2), _LAST_FRAME_MS]
    content = io.BytesIO()
    frames[0].save(
        content, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return content.getvalue()


def _draw_side(pen: ImageDraw.ImageDraw, scene: Scene, side: Side, left: int) -> None:
    state = side.state
    right = left + _PANEL
    wins = side is scene.winner
    write_text(pen, (left, 38), _fitting_name(scene, side, _PANEL - 90 * wins), 20, INK)
    if wins:
        pen.rounded_rectangle((right - 80, 26, right, 50), 6, _GOLD)
        _write(pen, (right - 40, 38), tr("WINNER"), 14, INK, "mm")
    stats = {
        tr("att"): state.attack,
        tr("dmg"): state.damage,
        tr("armour"): state.armour,
        tr("speed"): state.mana_speed,
    }
    shown = "   ".join(f"{name} {value}" for name, value in stats.items())
    _write(pen, (left, 62), shown, 12 if len(shown) < 44 else 9, FAINT)
    _draw_powers(pen, side, scene.fired(side), left)
    _draw_bar(pen, left, 122, tr("life"), state.life, state.hp, _LIFE, state.lost)
    _draw_bar(pen, left, 158, tr("mana"), state.mana, state.max_mana, _MANA)
    foe = scene.sides[side is scene.sides[0]]
    if Power.STUNNER in foe.powers:
        _write(pen, (left, 201), tr("stun"), 13, FAINT)
        for point in range(STUN_LIMIT):
            lit = state.stunned or point < state.stun_points
            pen.circle((left + 48 + 18 * point, 201), 6, _STUN if lit else TRACK)
    label = tr("stunned") if state.stunned else tr("taunted") if state.taunt_role == TAUNTED else ""
    _write(pen, (right, 201), label.upper() if state.life else "", 13, _STUN, "rm")
    if scene.turn:
        pen.rounded_rectangle((left, 214, right, 246), 8, MOVE_COLOURS[state.move])
        move = side.move_name.upper()
        if scene.is_clash:
            _write(pen, (left + 12, 230), move, 17, "white")
            _draw_die(pen, right - 4, state.rolled, state.die, state.rolled > foe.state.rolled)
        else:
            _write(pen, (left + _PANEL // 2, 230), move, 17, "white", "mm")


def _fitting_name(scene: Scene, side: Side, room: int) -> str:
    names = [each.name for each in scene.sides]
    seat = side is scene.sides[1]
    shorter = (shorten_apart(names, width)[seat] for width in range(_LONGEST_NAME, 3, -1))
    return next((name for name in shorter if text_width(name, 20) <= room), "…")


def _draw_powers(pen: ImageDraw.ImageDraw, side: Side, fired: set[Power], left: int) -> None:
    """Lit as they fire, and struck out once forgotten. Of too many, those that fire come first."""
    powers = side.powers

    def places() -> list[tuple[int, int, int]]:
        found = []
        x = 0
        row = 0
        for power in powers:
            width = int(text_width(power_name(power), 11)) + 12
            x, row = (
                (0, row + 1) if x + width > _PANEL - 28 * (row == _POWER_ROWS - 1) else (x, row)
            )
            found.append((x, row, width))
            x += width + 4
        return [place for place in found if place[1] < _POWER_ROWS]

    if len(places()) < len(powers):
        powers.sort(key=lambda power: power not in fired)
        _write(pen, (left + _PANEL, 103), f"+{len(powers) - len(places())}", 11, FAINT, "rm")
    for power, (x, row, width) in zip(powers, places(), strict=False):
        start = left + x
        y = 83 + 20 * row
        pen.rounded_rectangle(
            (start, y - 8, start + width, y + 8), 8, _GOLD if power in fired else TRACK
        )
        _write(pen, (start + 6, y), power_name(power), 11, INK if power in fired else FAINT)
        if not side.state.powers & power.bit:
            pen.line((start + 4, y, start + width - 4, y), INK)


def _draw_die(pen: ImageDraw.ImageDraw, right: int, rolled: int, sides: int, wins: bool) -> None:
    width = max(26, int(text_width(str(rolled), 15)) + 10)
    pen.rounded_rectangle((right - width, 218, right, 242), 5, _GOLD if wins else "white")
    _write(pen, (right - width // 2, 230), str(rolled), 15, INK, "mm")
    _write(pen, (right - width - 6, 230), f"d{sides}", 13, "white", "rm")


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
    _write(pen, (left, top + 4), name, 13, FAINT)
    _write(pen, (left + _PANEL, top + 4), f"{numeral(value)} / {numeral(most)}", 13, INK, "rm")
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
    text = text[:200]
    while text_width(text, size) > room:
        text = text[:-2] + "…"
    write_text(pen, at, text, size, colour, anchor)
