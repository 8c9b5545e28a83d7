"""The page's HTML, before its scripts fill it.

The template is given the game's stats, powers, moves and house rules (optional changes to the
rules), in the visitor's language. The roster is the package's own set of heroes.
"""

from pathlib import Path

from duel_agents.reports.html import templates
from duel_cli.web.sheets import LONGEST_CELL
from duel_cli.web.workspace import Workspace
from duel_env import Move, Power, Rules
from duel_env.common.language import N_, in_language, tr
from duel_env.duel.hero import STATS, stat_label
from duel_env.duel.moves import MOVE_NAMES
from duel_env.duel.rendering.help import MOVE_RULES, POWER_RULES
from duel_env.duel.rules import HOUSE_RULES, Reading, spelt
from duel_env.parsing.sheets import LARGEST_FILE
from duel_env.skirmish.classes import CLASSES, DIE, class_label
from duel_env.skirmish.engine.actions import CHARACTERS
from duel_env.skirmish.teams import scenarios

# The roster is stored in English, and shown in the page's language.
_ROSTER_WORDS = {
    "name": (
        *(N_("Squire"), N_("Apprentice"), N_("Barbarian"), N_("Monk"), N_("Archmage")),
        *(N_("Gunslinger"), N_("Plague Doctor"), N_("Brawler"), N_("Paladin"), N_("Trickster")),
        *(N_("General"), N_("Disciple")),
    ),
    "weapon": (
        *(N_("short sword"), N_("staff"), N_("axe"), N_("fists"), N_("wand"), N_("knife")),
        *(N_("cane"), N_("club"), N_("mace"), N_("spoon"), N_("sabre"), N_("wooden sword")),
    ),
    "finisher": (N_("a final salute"),),
}


def draw_page(language: str, workspace: Workspace) -> str:
    """Render `index.html` in that language."""
    template = templates(Path(__file__).with_name("templates")).get_template("index.html")
    with in_language(language):
        powers = sorted((power.label, power.value, tr(POWER_RULES[power])) for power in Power)
        return template.render(
            language=language,
            file=workspace.file and workspace.file.name,
            stats={stat: stat_label(stat) for stat in STATS},
            powers=powers,
            moves=[(tr(MOVE_NAMES[move]), tr(MOVE_RULES[MOVE_NAMES[move]])) for move in Move],
            rules=list(map(_rule, HOUSE_RULES)),
            classes=sorted((class_label(name), name) for name in CLASSES),
            scenarios=list(scenarios()),
            die=DIE,
            longest_cell=LONGEST_CELL,
            settings={
                "workspace": workspace.id,
                "mostCharacters": CHARACTERS,
                "largestFile": LARGEST_FILE,
                "powers": {key: [label, rule] for label, key, rule in powers},
                "roster": {field: _in_language(words) for field, words in _ROSTER_WORDS.items()},
                "defaultRules": {name: spelt(getattr(Rules, name)) for name in HOUSE_RULES},
            },
        )


def _in_language(words: tuple[str, ...]) -> dict[str, str]:
    return {word: tr(word) for word in words}


def _rule(name: str) -> dict[str, object]:
    """A house rule for the template: a choice between sentences, or one about a number."""
    rule = HOUSE_RULES[name]
    if isinstance(rule, Reading):
        return {
            "name": name,
            "choices": {spelt(each): rule.sentence(each) for each in rule.readings},
        }
    return {"name": name, "choices": None, "sentence": rule.sentence("N")}
