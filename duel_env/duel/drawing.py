"""A turn as a picture, and a fight as an animation."""

import io
import textwrap
from collections.abc import Sequence

from PIL import Image, ImageDraw

from duel_env.base.canvas import FAINT, HEIGHT, INK, PAPER, TRACK, WIDTH, load_font
from duel_env.duel.engine.fighter import STUN_LIMIT, TAUNTED
from duel_env.duel.moves import MOVE_COLOURS
from duel_env.duel.narration import Scene, Side

_MARGIN, _PANEL = 24, 280
_LIFE, _LOST, _MANA, _STUN = "#c62f45", "#f2b3bc", "#3566d6", "#8a4fc7"
_MOST_LINES = 7
_MOST_FRAMES = 501
_FRAME_MS, _LAST_FRAME_MS = 1_200, 4_000


def draw_scene(scene: Scene) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    pen = ImageDraw.Draw(image)
    _write(pen, (WIDTH // 2, 22), f"Turn {scene.turn}" if scene.turn else "Start", 16, FAINT, "mm")
    for side, left in zip(scene.sides, (_MARGIN, WIDTH - _MARGIN - _PANEL), strict=True):
        _draw_side(pen, side, left, played=scene.turn > 0)
    pen.line((_MARGIN, 236, WIDTH - _MARGIN, 236), TRACK, 2)
    lines = [part for line in scene.lines for part in textwrap.wrap(line, 76, max_lines=2)]
    if len(lines) > _MOST_LINES:  # The last line may be the verdict.
        lines[_MOST_LINES - 2 :] = ["…", lines[-1]]
    for number, line in enumerate(lines):
        _write(pen, (_MARGIN, 256 + 21 * number), line, 14, room=WIDTH - 2 * _MARGIN)
    return image


def animate(scenes: Sequence[Scene]) -> bytes:
    """A looping GIF. A very long fight shows evenly spaced turns, and its last."""
    shown = [*scenes[: -1 : -(-len(scenes) // _MOST_FRAMES)], scenes[-1]]
    frames = [draw_scene(scene).quantize(128, Image.Quantize.FASTOCTREE) for scene in shown]
    durations = [_FRAME_MS] * (len(frames) - 1) + [_LAST_FRAME_MS]
    content = io.BytesIO()
    frames[0].save(
        content, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return content.getvalue()


def _draw_side(pen: ImageDraw.ImageDraw, side: Side, left: int, played: bool) -> None:
    state = side.state
    _write(pen, (left, 52), side.name, 20)
    _draw_bar(pen, left, 76, "life", state.life, state.hp, _LIFE, state.lost)
    _draw_bar(pen, left, 116, "mana", state.mana, state.max_mana, _MANA)
    _write(pen, (left, 168), "stun", 13, FAINT)
    for point in range(STUN_LIMIT):
        lit = state.stunned or point < state.stun_points
        pen.circle((left + 48 + 20 * point, 168), 7, _STUN if lit else TRACK)
    label = "STUNNED" if state.stunned else "TAUNTED" if state.taunt_role == TAUNTED else ""
    _write(pen, (left + _PANEL, 168), label, 14, _STUN, "rm")
    if played:
        pen.rounded_rectangle((left, 188, left + _PANEL, 222), 8, MOVE_COLOURS[state.move])
        _write(pen, (left + _PANEL // 2, 205), side.move_name.upper(), 18, "white", "mm")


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
    _write(pen, (left + _PANEL, top + 4), f"{value:,} / {most:,}", 13, INK, "rm")
    for amount, fill in ((most, TRACK), (min(most, value + lost), _LOST), (value, colour)):
        if amount:
            pen.rectangle((left, top + 15, left + _PANEL * amount / most, top + 29), fill)


def _write(
    pen: ImageDraw.ImageDraw,
    at: tuple[int, int],
    text: str,
    size: int,
    colour: str = INK,
    anchor: str = "lm",
    room: int = _PANEL,
) -> None:
    font, text = load_font(size), text[:200]
    while font.getlength(text) > room:
        text = text[:-2] + "…"
    pen.text(at, text, colour, font, anchor)
