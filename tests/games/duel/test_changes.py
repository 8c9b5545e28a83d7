import pytest

from duel_env import InputError, Power
from duel_env.duel.catalogue import find_hero
from duel_env.duel.changes import changed, in_words
from support import hero

OWN = hero("berserk", hp=200, armour=4)


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ("armour=+2", "armour 4 → 6"),
        ("Armure + 2", "armour 4 → 6"),
        ("armour+=2", "armour 4 → 6"),
        ("vie=−10%", "life 200 → 180"),
        ("hp=150%", "life 200 → 300"),
        ("hp=1 200", "life 200 → 1,200"),
        ("damage=0", "damage 4 → 0"),
        ("+Loi du plus faible", "add Law of the Weakest"),
        (["-berserk", "+wing_tsun"], "add Wing Tsun, lose Berserk"),
        (["armour=+2", "armour=+50%"], "armour 4 → 9"),
        ({"armour": "+2", "hp": 9, "berserk": False}, "life 200 → 9, armour 4 → 6, lose Berserk"),
    ],
)
def test_a_change_as_a_player_types_it(changes, told):
    assert in_words(OWN, changed(OWN, changes)) == told


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("armur=+2", "'armur'.*'armure'"),
        ("armour=-4", "armour.*0"),
        ("hp=2000000", "1,000,000"),
        ("hp=1.5", r"1\.5"),
        ("+berserk", "already has Berserk"),
        ("-pistol", "does not have Pistol"),
        ("+flying", "'flying'"),
        ("armour", r"armour=\+2"),
    ],
)
def test_a_bad_change_is_named(change, named):
    with pytest.raises(InputError, match=named):
        changed(OWN, change)


def test_every_bad_change_is_listed_at_once():
    with pytest.raises(InputError, match=r"(?s)'luck=3'.*'\+flying'"):
        changed(OWN, ["luck=3", "hp=3", "+flying"])


def test_no_power_is_told_by_its_key():
    assert all("_" not in power.label and power.label[0].isupper() for power in Power)


def test_a_loose_name_serves_where_only_one_hero_fits():
    own = {name: hero(name=name) for name in ("Éloïse", "Rémi", "Remi", "monk")}
    assert find_hero("eloise", own).name == "Éloïse"
    assert [find_hero(name, own).name for name in ("Remi", "Monk", "monk")] == [
        "Remi",
        "Monk",
        "monk",
    ]
    with pytest.raises(InputError, match=r"'Rémi'.*'Remi'"):
        find_hero("remi", own)
    with pytest.raises(InputError, match="unknown hero"):
        find_hero("elo", own)
