import json
import warnings

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec

from duel_agents.skirmish import evaluate
from duel_agents.skirmish.edits import usable_tokens
from duel_env import InputError, InputWarning
from duel_env.skirmish import Character, SkirmishChain, Teams, load_teams, scenarios
from duel_env.skirmish.classes import CLASSES
from duel_env.skirmish.engine.actions import TOKENS
from duel_env.skirmish.initial_state import InitialState
from duel_env.skirmish.team_files import team_file_text
from support import CASES, FIXTURES, reference

CLEAN = Teams(
    [
        Character("ranger", SkirmishChain.parse("furtif(30%) att(100%)"), name="Zoé"),
        Character("aede"),
    ],
    [Character("gladiator", life_points=1_600, attack_die=150)],
)
FRENCH = """\
alliés:
  - {classe: Rôdeur, nom: Zoé, comportement: "Hide (30 %) > attaque(100)"}
  - classe: AÈDE
ennemis:
  - {classe: Gladiateur, vie: 1 600, dé d'attaque: 150.0}
"""
TABLE = """\
Mon combat;;
camp;classe;nom;comportement;vie;attack die
allié;Rôdeur;Zoé;furtif(30%) att(100%);;
ennemi;gladiator;;;1 600;150
allié;Aede;;;;
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", FRENCH.encode("cp1252")),
        ("a.csv", TABLE.encode("utf-16")),
        ("a.json", json.dumps([CLEAN.to_mapping()]).encode("utf-8-sig")),
    ],
    ids=["yaml", "csv", "json"],
)
def test_team_files(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert load_teams(tmp_path / name) == CLEAN


def test_all_faults_come_at_once(tmp_path):
    broken = FRENCH.replace("AÈDE", "ade").replace("Hide", "Hyde").replace("150.0", "19")
    (tmp_path / "a.yaml").write_text(broken + "ambush: both\n")
    with pytest.raises(InputError) as caught:
        load_teams(tmp_path / "a.yaml")
    told = [
        "line 2 ('Zoé'): field 'comportement'",
        "did you mean 'Aède'",
        "from 20 to",
        "unknown side",
    ]
    assert all(part in fault for part, fault in zip(told, caught.value.faults, strict=True))


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"allies": []}, "1 to 4 characters"),
        ({"allies": [{"class": "bard"}] * 5}, "1 to 4 characters"),
        ({"allies": [{"class": "ranger", "heal_cooldown": 1}]}, "has no such thing"),
        ({"allies": [{"life": 3}]}, "'class' is missing"),
        ({"escape_value": 2}, "from 0 to 1"),
    ],
)
def test_bad_teams(changes, told):
    with pytest.raises(InputError, match=told):
        Teams.from_mapping(CLEAN.to_mapping() | changes)


def test_spirits_can_be_chosen_and_overridden():
    master = {"class": "spiritmaster", "spirits": {"feu": {"life": 9}, "water": None}}
    teams = Teams([master], [master | {"spirits": []}])
    setup = InitialState(teams)
    assert setup.sheets["spirits"][[0, 8]].tolist() == [0b1010, 0]
    assert setup.spirits[0, 1].tolist() == [90, 110, 9]
    assert Teams.from_mapping(teams.to_mapping()) == teams


def test_the_scenarios_are_the_reference_ones_and_use_every_class():
    with pytest.warns(InputWarning, match="ignored the field"):
        assert {
            row["name"]: Teams.from_mapping(row) for row in reference("skirmishes")
        } == scenarios()
    used = {c.class_name for teams in scenarios().values() for c in teams.allies + teams.enemies}
    assert used == set(CLASSES)


@pytest.mark.parametrize(
    ("typed", "life"), [(4, 8), ("4", 8), (2.5, 5), ("0,5", 1), ("2½", 5), ("3.0", 6)]
)
def test_life_in_points(typed, life):
    spirit = {"class": "spiritmaster", "spirits": {"feu": {"life_points": typed}}}
    teams = Teams([{"class": "bard", "Points de vie": typed, "damage_points": typed}], [spirit])
    assert teams.allies[0] == Character("bard", life=life, damage=life)
    assert (
        Character("bard", life_points=typed).life
        == dict(teams.enemies[0].spirits)["fire"].life
        == life
    )
    assert teams.life_points == {"Bard": life / 2, "Spiritmaster": 3}


@pytest.mark.parametrize(
    "sheet",
    [{"life_points": n} for n in (0, 2.25, -0.5, "x", True)] + [{"life_points": 2, "life": 4}],
)
def test_bad_points(sheet):
    with pytest.raises(InputError, match="points"):
        Character("bard", **sheet)


@pytest.mark.parametrize("name", CLASSES)
def test_a_link_is_warned_of_only_if_the_engine_never_allows_it(name):
    foes = [
        {"class": "gladiator", "life": 999, "damage": 1, "behaviour": "att_zone(100%) att(100%)"}
    ] * 3
    teams = Teams([{"class": name, "life": 99}, *[{"class": "bard", "life": 99}] * 3], foes)
    for (slot, field), usable in usable_tokens(teams).items():
        for token in TOKENS if slot == 0 else ():
            with warnings.catch_warnings(record=True, action="always") as caught:
                Character(name, **{field: f"{token}(100%)"})
            assert [f"can never play '{token}'" in str(w.message) for w in caught] == [True] * (
                token not in usable
            )


def _duellist(tmp_path, fields, top=""):
    path = tmp_path / "a.yaml"
    path.write_text(f"{top}allies: [{{class: spirit, {fields}}}]\nenemies: [{{class: bard}}]\n")
    return load_teams(path).allies[0]


@pytest.mark.parametrize("top", ["", "format: 1\n", "format: 2\n"])
@pytest.mark.parametrize("word", ["vie", "PV", "hp", "Santé", "points de vie", "life_points"])
def test_every_word_but_life_means_points(tmp_path, top, word):
    found = _duellist(tmp_path, f"{word}: 4, dégâts: 1.5, esprits: {{feu: {{{word}: 2}}}}", top)
    assert (found.life, found.damage, dict(found.spirits)["fire"].life) == (8, 3, 4)


@pytest.mark.parametrize(("name", "score"), [("vie", 0.683), ("roll", 0.723)])
def test_the_rulebooks_own_terms(name, score):
    with warnings.catch_warnings(action="error"):
        teams = load_teams(CASES / f"{name}.yaml")
    assert evaluate(teams).score == pytest.approx(score, abs=0.005)


@pytest.mark.parametrize("top", ["", "format: 2\n"])
@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ("Life: 4", "life_points"),
        ("damage: 2", "damage_points"),
        ("spirits: {feu: {life: 4}}", "life_points"),
    ],
)
def test_a_word_that_reads_two_ways_is_refused(tmp_path, top, fields, advice):
    with pytest.raises(InputError, match=f"line .*half-points: write {advice}"):
        _duellist(tmp_path, fields, top)


def test_format_1_keeps_its_half_points_and_is_written_in_points(tmp_path):
    old = _duellist(tmp_path, "life: 5, damage: 4, spirits: {feu: {life: 3}}", "format: 1\n")
    assert (old.life, old.damage, dict(old.spirits)["fire"].life) == (5, 4, 3)
    teams = Teams([old], [old])
    (tmp_path / "b.json").write_text(text := team_file_text(teams))
    written = json.loads(text)
    assert (written["format"], written["allies"][0]["life_points"]) == (2, 2.5)
    assert '"life"' not in text and '"damage"' not in text
    assert load_teams(tmp_path / "b.json") == teams


def test_a_table_has_its_format_in_a_column(tmp_path):
    (path := tmp_path / "a.csv").write_text("side,class,life,format\nally,bard,5,1\nenemy,bard,,\n")
    assert load_teams(path).allies[0].life == 5
    path.write_text("side,class,life\nally,bard,5\nenemy,bard,\n")
    with pytest.raises(InputError, match=r"row 2: 'life' may mean") as caught:
        load_teams(path)
    assert len(caught.value.faults) == 1


def test_a_stored_spec_keeps_its_half_points():
    stored = json.loads((FIXTURES / "specs-format-1" / "skirmish.json").read_text())
    stored["kwargs"] = {"teams": {"allies": [{"class": "bard", "life": 5}]}}
    stored["kwargs"]["teams"]["enemies"] = [{"class": "bard", "damage": 3}]
    teams = gym.make(EnvSpec.from_json(json.dumps(stored))).unwrapped.teams
    assert (teams.allies[0].life, teams.enemies[0].damage) == (5, 3)
