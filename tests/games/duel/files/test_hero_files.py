import dataclasses
import json
import warnings

import pytest
from hypothesis import given, settings, strategies as st

from duel_env import (
    Hero,
    InputError,
    InputWarning,
    Power,
    load_chains,
    load_heroes,
    roster,
    write_template,
)
from support import hero

pytestmark = pytest.mark.filterwarnings("error::duel_env.InputWarning")

ZOE = Hero("Zoé", 1000, 8, 3, 2, 30, 5, "att(50%) def(5.5%)", ["die_hard", "wing_tsun"], "épée")
BOND = Hero("007", 20, 4, 0, 1, 9, 2, "boule(40%)")
CLEAN = {"Zoé": ZOE, "007": BOND}

CSV = """\
name,hp,attack,damage,weapon,armour,max_mana,mana_speed,behaviour,powers
Zoé,1000,8,3,épée,2,30,5,att(50%) def(5.5%),"die_hard, wing_tsun"
007,20,4,0,,1,9,2,boule(40%),
"""
FRENCH = """\
Nom;Vie;Attaque;Dégâts;Arme;Armure;Mana max;Vitesse mana;Comportement;Pouvoirs spéciaux
Zoé;1 000;8;3;épée;2;30,0;5;Attaque (50 %), déf(5,5%);Dur à cuire, wing-tsun
007;20;4;0;;1;9;2;boule(40%);aucun
"""
YAML = """\
- name: Zoé
  hp: 1000
  attack: 8
  damage: 3
  weapon: épée
  armor: 2
  MAX-MANA: 30.0
  Mana Speed: 5
  behavior: att(50%) def(5.5%)
  powers: [DUR A CUIRE, Wing Tsun]
- {name: 007, hp: 20, attack: 4, damage: 0, armour: 1, max_mana: 9, mana_speed: 2,
   behaviour: boule(40%), powers: null}
"""
SHEETS = [each.to_mapping() for each in CLEAN.values()]
BY_NAME = {s["name"]: {k: v for k, v in s.items() if k != "name"} for s in SHEETS}

SAVED = {
    "clean.csv": CSV,
    "french.csv": FRENCH,
    "bom.csv": FRENCH.encode("utf-8-sig"),
    "windows.csv": FRENCH.replace("\n", "\r\n").replace("1 0", "1\u00a00").encode("cp1252"),
    "unicode.txt": FRENCH.replace(";", "\t").encode("utf-16"),
    "no-bom.tsv": FRENCH.replace(";", "\t").encode("utf-16-be"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "decomposed.csv": FRENCH.replace("é", "e\u0301"),
    "title.csv": "sep=;\nMes héros, saison 2;;;\n;;;\n\n" + FRENCH,
    "empty-rows.csv": FRENCH.replace("\n", ";;\n;;;;\n\n"),
    "padded.csv": FRENCH.replace(";", " ; "),
    "two-pages.csv": CSV.replace("007", CSV.splitlines()[0] + "\n007"),
    "spaced-powers.csv": CSV.replace('"die_hard, wing_tsun"', "dur à cuire Wing-Tsun"),
    "line-break.csv": CSV.replace("att(50%) def(5.5%)", '"att(50%)\ndef(5.5%)"'),
    "scientific.csv": CSV.replace("1000", "1.00E+03"),
    "grouped.csv": CSV.replace("1000", '"1,000.00"'),
    "list.yaml": YAML,
    "tabs.yml": YAML.replace("\n  ", "\n\t"),
    "utf16.yaml": YAML.replace("\n", "\r\n").encode("utf-16"),
    "no-ending": YAML,
    "fenced.yaml": f"```yaml\n{YAML}```\n",
    "documents.yaml": "\n---\n".join(map(json.dumps, SHEETS)),
    "list.json": json.dumps(SHEETS),
    "wrapped.json": json.dumps({"format": 1, "Héros": SHEETS}).encode("utf-8-sig"),
    "by-name.json": json.dumps(BY_NAME),
    "trailing-comma.json": json.dumps(SHEETS)[:-1] + ",]",
}


@pytest.fixture
def load(tmp_path):
    def load(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_heroes(tmp_path / name)

    return load


@pytest.mark.parametrize("name", SAVED)
def test_files_as_really_saved(load, name):
    assert load(name, SAVED[name]) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["€uro", "Bob™", "«Toto»", "Àéîõü", "L’Œil"])
def test_symbols_in_a_short_or_sparse_file_are_not_garbled(load, tmp_path, name, encoding):
    table = CSV.replace("Zoé", name).replace(",", "|").replace("\n", "|" * 30 + "\n")
    assert list(load("x.csv", table.encode(encoding))) == [name, "007"]
    (tmp_path / "chains.txt").write_bytes(f"{name}: att(100%)\n".encode(encoding))
    # One line gives no clue to whether its byte is a Mac's ô.
    either = [name, "Bobô"] if (name, encoding) == ("Bob™", "cp1252") else [name]
    assert next(iter(load_chains(tmp_path / "chains.txt"))) in either


def test_extra_columns_get_one_warning(load):
    with pytest.warns(InputWarning, match="x.csv: ignored the field 'Note'") as caught:
        assert load("x.csv", FRENCH.replace("\n", ";Note\n")) == CLEAN
    assert len(caught) == 1
    with pytest.warns(InputWarning, match="'powrs'; did you mean 'powers'"):
        load("x.csv", CSV.replace("powers", "powrs"))


def test_a_row_of_totals_is_skipped(load):
    with pytest.warns(InputWarning, match="row 4: skipped the 'Total' row"):
        assert load("x.csv", FRENCH + "Total;1 020;12") == CLEAN
    assert "Total" in load("x.csv", FRENCH.replace("007", "Total"))


def test_names_are_kept_exactly(load):
    names = ["bioman", "Bioman", "Bio Man", "No", "007", "null", "1e3", "2024-01-01", "1_000"]
    first = f"- &base {json.dumps(SHEETS[0])}\n"
    text = first + "".join(f"- {{<<: *base, name: {name}}}\n" for name in names)
    assert list(load("x.yaml", text)) == ["Zoé", *names]


def test_every_french_power_name():
    names = """Berserk, Equilibrium, Soins, Jujitsu, Wing-Tsun, Pestilence, Loi du plus faible,
        Magicien né, Fatalité, Pistolet, Dégâts critiques, Stratège, Provocation, Justice,
        Dur à cuire, Toujours prêt, Hypnotiseur, Assommeur, Jeune padawan"""
    assert [set(hero(name).powers) for name in names.split(",")] == [{power} for power in Power]


def test_all_faults_come_at_once_with_their_places(load):
    broken = FRENCH.replace("1 000", "1,000").replace("wing-tsun", "wing-sun")
    broken = broken.replace("20;4", "0;").replace("boule(40%)", "boule(150%)")
    with pytest.raises(InputError) as caught:
        load("x.csv", broken)
    expected = [
        "x.csv: row 2 ('Zoé'): field 'Vie': '1,000' is ambiguous",
        "field 'Pouvoirs spéciaux': unknown power 'wing-sun'; did you mean 'wing_tsun'?",
        "row 3 ('007'): field 'Attaque' is missing",
        "row 3 ('007'): field 'Vie': '0' is not a whole number from 1 to 1,000,000",
        "row 3 ('007'): field 'Comportement': link 1, 'boule(150%)'",
    ]
    assert all(part in fault for part, fault in zip(expected, caught.value.faults, strict=True))


ARMED = "name,hp,attack,damage,armour,max_mana,mana_speed,behaviour,weapon\n" + "".join(
    f"{name},10,3,2,2,3,2,att(100%),{{}}\n" for name in "ABC"
)


def test_quotes_that_are_closed_read_as_typed(load):
    heroes = load("x.csv", ARMED.format('"Old" Bess', '"two\nlines" ', 'pike 9"'))
    assert [each.weapon for each in heroes.values()] == ["Old Bess", "two\nlines", 'pike 9"']


def test_a_weapon_named_like_a_power_gets_a_warning(load):
    with pytest.warns(InputWarning, match="row 3 .'B'.: the weapon 'Soins' is named like a power"):
        load("x.csv", ARMED.format("axe", "Soins", "bow"))
    assert load("x.csv", CSV.replace("épée", "wing tsun"))["Zoé"].weapon == "wing tsun"


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)
REFUSED = {
    "twice.csv": (CSV + CSV.splitlines()[2], "row 4: duplicate hero '007', first at row 3"),
    "column.csv": (CSV.replace("weapon", "vie"), "'hp' and 'vie' are the same field"),
    "misspelt.csv": (CSV.replace("armour", "armuor"), "header.*'armuor'; did you mean 'armo"),
    "gap.csv": (CSV.replace("hp", "Vie").replace("1000", ""), "row 2.*field 'Vie' is missing"),
    "shifted.csv": (CSV.replace('"', ""), "row 2: 'wing_tsun' is beyond the last column"),
    "open-quote.csv": (CSV.replace("épée", '"épée'), "row 2: a quote is left open"),
    "open-to-the-end.csv": (ARMED.format('"big sword', "axe", "bow"), "row 2: a quote is left"),
    "open-at-the-end.csv": (ARMED.format("sword", "axe", '"bow').strip(), "row 4: a quote is left"),
    "two-open.csv": (ARMED.format('"big sword', '"axe', "bow"), "row 2: a quote is left open"),
    "closed-by-chance.csv": (ARMED.format('"sword', 'pike 9"', "bow"), "row 2: a quote is left"),
    "headless.csv": (CSV.split("\n", 1)[1], "no header row"),
    "header.csv": (CSV.split("\n")[0], "no heroes"),
    "dotted.yaml": (YAML.replace("1000", "1.000"), "line 1 .'Zoé'.*ambiguous"),
    "fraction.yaml": (YAML.replace("1000", "2.5"), "not a whole number"),
    "key.yaml": (YAML.replace("attack: 8", "hp: 8"), "'hp' is given twice"),
    "key.json": ('{"name": "a", "name": "b"}', "'name' is given twice"),
    "flag.json": (json.dumps([SHEETS[0] | {"hp": True}]), "True is not a whole number"),
    "broken.json": ('[{"name": "a"\n', "line 2: not valid JSON"),
    "code.yaml": ("!!python/object/apply:os.getcwd [1]", "expected fields"),
    "newer.json": (json.dumps({"format": 2, "heroes": SHEETS}), "format 2 is newer"),
    "empty.yaml": ("\n", "empty"),
    "book.csv": (b"PK\x03\x04", "not a workbook that can be read"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n\x00\x81\x00", "save it as UTF-8"),
    "large.csv": (" " * 5_000_001, "limit of 5 MB"),
    "deep.json": ("[" * 100_000, "deeper than the limit"),
    "deep.yaml": ("[" * 100_000, "(deeper than the limit|nesting depth)"),
    "nested.json": ("[" * 30 + "]" * 30, "deeper than the limit"),
    "bomb.yaml": (BOMB, "aliases expanded"),
    "loop.yaml": ("&a [*a]", "has no anchor"),
    "aliases.yaml": ("- &a x\n" + "- *a\n" * 10_001, "limit of 10,000 aliases"),
    "crowd.json": (json.dumps([{}] * 10_001), "limit of 10,000 heroes"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_cause(load, name):
    content, told = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}: .*{told}"):
        load(name, content)


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(InputError, match="cannot read the file"):
            load_heroes(path)


@settings(max_examples=400)
@given(
    name=st.sampled_from(["french.csv", "list.yaml", "list.json", "no-ending"]),
    start=st.integers(0, 400),
    length=st.integers(0, 30) | st.just(1_000),
    noise=st.binary(max_size=8)
    | st.text("[]{}:,;-&*!|>'\"#%\n\\ 0e.<?", max_size=8).map(str.encode),
)
def test_any_file_gives_heroes_or_our_error(tmp_path_factory, name, start, length, noise):
    content, path = SAVED[name].encode(), tmp_path_factory.getbasetemp() / name
    path.write_bytes(content[:start] + noise + content[start + length :])
    with warnings.catch_warnings(action="ignore"):
        try:
            heroes = load_heroes(path)
        except InputError as error:
            assert name in str(error)
        else:
            assert heroes and all(Hero.from_mapping(h.to_mapping()) == h for h in heroes.values())


@pytest.mark.parametrize("ending", ["yaml", "json", "csv", "tsv"])
def test_the_template_loads_and_never_overwrites(tmp_path, ending):
    write_template(path := tmp_path / f"heroes.{ending}")
    assert list(load_heroes(path)) == ["Ranger", "Witch"]
    with pytest.raises(InputError, match="already exists"):
        write_template(path)


def test_a_hero_is_immutable_and_validated():
    with pytest.raises(dataclasses.FrozenInstanceError):
        ZOE.hp = 3
    assert dataclasses.replace(ZOE, hp=3).hp == 3
    with pytest.raises(InputError) as caught:
        dataclasses.replace(ZOE, name=" ", hp=10**6 + 1, armour=0, powers=["flying"])
    assert len(caught.value.faults) == 4


def test_the_roster_covers_every_power():
    assert len(roster()) == 12
    assert {power for each in roster().values() for power in each.powers} == set(Power)
