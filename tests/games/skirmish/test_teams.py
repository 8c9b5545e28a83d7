import json

import pytest

from duel_env import InputError, InputWarning
from duel_env.skirmish import Character, SkirmishChain, Teams, load_teams, scenarios
from duel_env.skirmish.classes import CLASSES
from duel_env.skirmish.initial_state import InitialState
from support import reference

CLEAN = Teams(
    [
        Character("ranger", SkirmishChain.parse("furtif(30%) att(100%)"), name="Zoé"),
        Character("aede"),
    ],
    [Character("gladiator", life=1_600, attack_die=150)],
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
