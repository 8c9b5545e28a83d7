"""A player's own columns follow their row when heroes are saved."""

import csv
from dataclasses import replace

import openpyxl
import pytest

from duel_env import Hero, InputError, save_heroes

pytestmark = pytest.mark.filterwarnings("ignore:.*is a plain table")

HEADER = ["name", "hp", "attack", "damage", "armour", "max_mana", "mana_speed", "behaviour", "club"]
ANN = Hero("Ann", 30, 8, 4, 3, 10, 5, "att(100%)")
BOB = Hero("Bob", 20, 7, 3, 2, 10, 5, "def(50%) att(50%)")
OTHER_BOB = Hero("Bob", 40, 9, 5, 1, 10, 5, "att(100%)")
NEW = Hero("New", 11, 2, 2, 2, 2, 2, "att(100%)")


@pytest.fixture(params=["csv", "xlsx"])
def clubs(request, tmp_path):
    """Saves heroes like a file that has Ann of the north, and Bobs of the south and the east."""
    rows = [HEADER]
    for hero, club in ((ANN, "north"), (BOB, "south"), (OTHER_BOB, "east")):
        rows.append([*(hero.to_mapping()[field] for field in HEADER[:-1]), club])
    like = tmp_path / f"like.{request.param}"
    out = like.with_stem("out")
    if request.param == "csv":
        like.write_text("\n".join(",".join(map(str, row)) for row in rows))
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(like)

    def save(heroes, **origins):
        save_heroes(out, heroes, like, **origins)
        if request.param == "csv":
            header, *saved = csv.reader(out.read_text("utf-8-sig").splitlines())
        else:
            header, *saved = openpyxl.load_workbook(out).active.values
        return {row[0]: row[header.index("club")] or "" for row in saved}

    return save


def test_swapped_names_and_another_order(clubs):
    heroes = [replace(OTHER_BOB, name="Cy"), replace(BOB, name="Ann"), replace(ANN, name="Bob")]
    former_names = {"Cy": "Bob", "Ann": "Bob", "Bob": "Ann"}
    assert clubs(heroes, former_names=former_names) == {
        "Cy": "east",
        "Ann": "south",
        "Bob": "north",
    }


def test_of_two_namesakes_the_one_that_is_left_keeps_its_own(clubs):
    assert clubs([replace(OTHER_BOB, hp=41), NEW]) == {"Bob": "east", "New": ""}
    assert clubs([replace(BOB, hp=41)]) == {"Bob": "south"}


def test_a_new_hero_does_not_inherit_with_a_name(clubs):
    heroes = [replace(NEW, name="Ann"), replace(ANN, name="Anna", hp=1)]
    assert clubs(heroes, former_names={"Anna": "Ann"}) == {"Ann": "", "Anna": "north"}


def test_a_renamed_hero_is_known_by_its_stats_and_a_copy_of_one_is_new(clubs):
    heroes = [replace(ANN, name="Twin"), ANN, BOB, replace(OTHER_BOB, name="Cy")]
    assert clubs(heroes) == {"Twin": "", "Ann": "north", "Bob": "south", "Cy": "east"}


def test_rows_settle_it_whatever_the_names_and_stats(clubs):
    found = clubs([ANN, BOB, NEW], rows={"Ann": None, "Bob": 2, "New": 0})
    assert found == {"Ann": "", "Bob": "east", "New": "north"}
    with pytest.raises(InputError, match="no sheet 3 for 'Ann'"):
        clubs([ANN], rows={"Ann": 3})
