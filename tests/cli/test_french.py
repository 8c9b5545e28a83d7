import json
import re
from pathlib import Path
from string import Formatter
from types import SimpleNamespace

import pytest

from duel_cli.catalogue import messages, read_catalogue
from duel_env import Chain, InputError, Playbook, Power, save_heroes
from duel_env.common.language import in_language, numeral, tr, trn
from duel_env.common.threads import parallel_map
from duel_env.duel.changes import STAT_NAMES
from duel_env.duel.hero import HERO_FORM, POWERS, STATS, stat_label
from duel_env.duel.moves import MOVE_NAMES, Move
from duel_env.duel.playbooks.conditions import TERMS
from duel_env.duel.playbooks.syntax import spoken
from duel_env.skirmish.character import CHARACTER_FORM
from support import small

ENGLISH = re.compile(
    r"\b(?:the|is|of|and|with|wins?|against|its|to|than|from|fights?|chain|life|hero|not)\b", re.I
)
POINT = re.compile(r"(?<![(\d])\d+(?:\.\d|%(?!\)))")
FIELD = "--heroes h.json --hero Ève"
DUEL = f"{FIELD} --opponent Luc"
COMMANDS = [
    "chain att(30%) boule(50%)",
    "heroes h.json",
    f"evaluate {FIELD} --field",
    f"solve best-chain {DUEL}",
    f"solve robust-chain {DUEL}",
    f"solve playbook --lines 2 {DUEL}",
    "tournament h.json",
    "league h.json --settle",
    f"upgrades {FIELD} --field --details",
    f"upgrades {DUEL} --points 1 --cost vie=1",
    "balance h.json",
    f"what-if {FIELD} --field --change armure=+2 --change +soins",
    f"what-if {DUEL} --sweep vie=4..9",
    f"explain {FIELD} --field",
    f"rules --check {DUEL}",
    f"fight {DUEL}",
    "skirmish evaluate",
    "skirmish fight --scenario battle",
    "skirmish tune",
    "skirmish best-chains",
]


@pytest.fixture
def heroes(duel):
    sheets = [
        small("pestilence", "justice", name="Ève"),
        small("stunner", "die_hard", name="Luc", hp=9),
        small("taunt", name="Zoé", damage=1),
    ]
    Path("h.json").write_text(json.dumps([each.to_mapping() for each in sheets]))


def fields_of(template):
    return sorted(
        (name, spec) for _, name, spec, _ in Formatter().parse(template) if name is not None
    )


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def test_every_message_has_its_translation_and_none_is_left_over():
    french = {each.id: each.string for each in read_catalogue("fr") if each.id}
    assert set(french) == {each.id for each in messages() if each.id}, "run `make translations`"
    assert [message for message, text in french.items() if not all(forms(text))] == []
    for message, text in french.items():
        assert list(map(fields_of, forms(text))) == list(map(fields_of, forms(message))), message


def test_the_french_words_are_those_that_a_file_may_use():
    with in_language("fr"):
        assert [POWERS.get(power.label) for power in Power] == list(Power)
        assert tuple(STAT_NAMES.get(stat_label(stat)) for stat in STATS) == STATS
        moves = [Chain.parse(f"{tr(name)}(100%)").links[0].move for name in MOVE_NAMES[:4]]
    assert moves == list(Move)


@pytest.mark.filterwarnings("ignore:.*can never play")
@pytest.mark.parametrize("term", TERMS)
def test_a_playbook_in_french_reads_back(term):
    book = Playbook.parse(f"if {term} = 1 and life > opponent_mana - 2: def(5%) att(9%)\nelse: att")
    with in_language("fr"):
        french = spoken(book)
    assert "sinon" in french and "_" not in french and Playbook.parse(french) == book


def test_numbers_and_plurals_are_french_and_a_name_keeps_its_own():
    with in_language("fr"):
        assert numeral(12_345.678, ",.1f") == "12\u202f345,7"
        assert numeral(0.125, ".1%").split() == ["12,5", "%"]
        assert [trn("{n:,} fight", "{n:,} fights", n) for n in (0, 2)] == ["0 combat", "2 combats"]
        assert tr("{name} wins.", name="v1.5, {x} 5%") == "v1.5, {x} 5% gagne."
        assert parallel_map(tr, ["life"] * 2, 2) == ["vie"] * 2
    assert tr("life") == "life"


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_a_players_command_leaves_nothing_in_english(duel, heroes, command):
    told = duel(*command.split(), "--lang", "fr").output
    assert not ENGLISH.search(told) and not POINT.search(told), told


@pytest.mark.slow
@pytest.mark.parametrize("command", [COMMANDS[n] for n in (6, 8, 10, 15, 16, 17)] + ["rules"])
def test_json_is_the_same_in_every_language(duel, heroes, command):
    assert duel("--lang", "fr", *command.split(), "--json") == duel(*command.split(), "--json")


def test_playing_in_french(duel, heroes):
    words = f"play {DUEL} --hints --seed 1 --lang fr".split()
    told = duel(*words, typed="?\nx\n" + "b\n" * 99).output
    assert "Vous jouez Ève" in told and "b  boule de feu" in told and not ENGLISH.search(told)


def test_mistakes_in_a_file_are_told_in_french(duel):
    header = "Nom;Vie;Attaque;Dégâts;Armure;Mana max;Vitesse mana;Comportement;Pouvoirs"
    Path("h.csv").write_text(f"{header}\nÈve;0;3;2;;3;2;atq(130%);Soinz\n")
    told = duel("heroes", "h.csv", "--lang", "fr", code=2).stderr
    assert told.count("erreur") == 5 and "ligne 2" in told and not ENGLISH.search(told)


def test_a_page_and_its_charts_are_in_french(duel, heroes, real_pictures):
    duel(*f"explain {DUEL} --lang fr --page a.html --plot a.svg".split())
    page = Path("a.html").read_text()
    assert '<html lang="fr">' in page and "Pourquoi" in page
    assert "combat moyen" in Path("a.svg").read_text()


@pytest.mark.parametrize(
    ("settings", "word"),
    [
        ({"LANG": "fr_BE.UTF-8"}, "boule de feu"),
        ({"LANG": "fr_FR.UTF-8", "LC_ALL": "C"}, "fireball"),
        ({"LANG": "en_GB.UTF-8", "LANGUAGE": "fr:en"}, "boule de feu"),
        ({"LANG": "de_DE.UTF-8"}, "fireball"),
        ({"LANG": "de_DE.UTF-8", "LANGUAGE": "de:fr_CA:en"}, "boule de feu"),
        ({"LANG": "fr_FR.UTF-8", "LANGUAGE": "en_GB:fr"}, "fireball"),
        ({"LANG": "fr_FR.UTF-8", "LANGUAGE": "de"}, "fireball"),
        ({"LANG": "fr_FR.UTF-8", "LANGUAGE": "fr", "LC_ALL": "C"}, "fireball"),
        ({"LANG": "POSIX", "LANGUAGE": "fr"}, "fireball"),
        ({"LANGUAGE": "fr"}, "fireball"),
        ({"LANG": "C", "LC_MESSAGES": "fr_CH@euro"}, "boule de feu"),
        ({"LANG": "frp_FR.UTF-8"}, "fireball"),
    ],
)
def test_the_locale_chooses_and_the_flag_overrules_it(duel, monkeypatch, settings, word):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, settings.get(name, ""))
    assert f"\n{word} " in duel("chain", "att(100%)").stdout
    assert "\nfireball " in duel("chain", "att(100%)", "--lang", "en").stdout


@pytest.mark.parametrize(
    ("system", "word"), [("French_Belgium", "boule de feu"), ("Frisian_Netherlands", "fireball")]
)
def test_windows_has_a_locale_without_any_variable(duel, monkeypatch, system, word):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("duel_cli.language.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("locale.getlocale", lambda: (system, "1252"))
    assert f"\n{word} " in duel("chain", "att(100%)").stdout


def test_help_is_translated_and_another_language_is_refused(duel):
    assert "La chaîne, entre guillemets" in duel("--lang", "fr", "chain", "--help").stdout
    assert "The chain, in quotes" in duel("chain", "--help").stdout
    assert "en or fr" in duel("chain", "att(100%)", "--lang", "de", code=2).stderr


@pytest.mark.parametrize(("name", "told"), [("Ève", "d’Ève"), ("Yves", "d’Yves"), ("Yann", "de Y")])
def test_de_is_elided_before_a_vowel(name, told):
    with in_language("fr"):
        assert told in tr("the counter of {opponent}", opponent=name)


def test_an_error_offers_the_french_words():
    with in_language("fr"):
        for read, told in (
            (POWERS.read, "Magicien né"),
            (STAT_NAMES.read, "vitesse mana"),
            (lambda word: HERO_FORM.read({"nom": word}), "vitesse mana"),
            (lambda word: CHARACTER_FORM.read({"classe": word}), "Sorcier"),
        ):
            with pytest.raises(InputError, match=told):
                read("zzz")


def test_a_new_french_csv_has_semicolons(tmp_path):
    with in_language("fr"):
        save_heroes(path := tmp_path / "h.csv", [small()])
    assert '"name";"hp"' in path.read_text("utf-8")
