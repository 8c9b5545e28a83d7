"""Text that is pasted from a forum: names stay as typed, and its markup is no part of a sheet."""

from dataclasses import replace

import pytest

from duel_env import Chain, Hero, InputError, InputWarning, load_chains, load_heroes, save_heroes
from duel_env.skirmish import load_teams
from support import CASES, ROOT

pytestmark = pytest.mark.filterwarnings("error::duel_env.InputWarning")

BOB = Hero("Bob", 320, 45, 28, 4, 120, 30, "att(50%) def(50%)")
LABELS = ["Nom", "Vie", "Attaque", "Dégâts", "Armure", "Mana max", "Vitesse mana", "Comportement"]
NAMES = [
    *("Bob #1", "!Bob le fort", "&Co Bob", "[ABC] Bob", "[B] Bob", "[TR] Bob", "xX_Ombre_Xx"),
    *("*Star*", "__Bob__", "No", "null", "007", "Bob: le retour", "@bob", "{Bob}", "1. Bob", "- B"),
]


def values(name):
    return [name, 320, 45, 28, 4, 120, 30, "att(50%) def(50%)"]


def lines(line, before="", after="", between="\n"):
    def write(names):
        sheets = (enumerate(zip(LABELS, values(name), strict=True), 1) for name in names)
        texts = ("".join(line.format(*pair, n=n) for n, pair in sheet) for sheet in sheets)
        return between.join(before + text + after for text in texts)

    return write


def table(row, between, before="", after="", rule="", turned=False, corner="Nom"):
    def write(names):
        grid = [[corner, *LABELS[1:]], *map(values, names)]
        cells = zip(*grid, strict=True) if turned else grid
        first, *rest = (row.format(between.join(map(str, each))) for each in cells)
        return before + first + rule + "".join(rest) + after

    return write


def indented(names):
    return "".join("-" + lines("  {} : {}\n")([name])[1:] for name in names)


FORMS = {
    "plain": lines("{} : {}\n"),
    "dashes": lines("- {} : {}\n"),
    "stars": lines("* {}: {}\n"),
    "stars with no gap": lines("*{} : {}\n"),
    "dots": lines("  •\t{} : {}\n"),
    "numbered": lines("{n}. {} : {}\n"),
    "quoted": lines("> - {} : {}\n", between=">\n"),
    "bold label": lines("- **{} :** {}  \n", before="### Fiche\n"),
    "bold word": lines("{n}) __{}__ : {}\n"),
    "bold line": lines("**{} : {}**\n"),
    "bold value": lines("{} : **{}**\n"),
    "code value": lines("*{}:* `{}`\n"),
    "ruled": lines("{}: {}\n", between="---\n"),
    "under a heading": lines("- {} : {}\n", before="Héros :\n"),
    "indented": indented,
    "indented under a title": lambda names: "Héros :\n" + indented(names),
    "bbcode": lines("[b]{} :[/b] [color=#f00]{}[/color]\n", '[quote="Léa"]', "[/quote]\n"),
    "bbcode list": lines("[*][B]{}[/B] : {}", "[list=1]", "[/list]"),
    "bbcode items": lines("[li]{} : {}[/li]", "[size=9][ul]", "[/ul][/size]"),
    "bbcode table": table("[tr][td]{}[/td][/tr]\n", "[/td][td]", "Salut\n[table]", "[/table]Voilà"),
    "bbcode columns": table(
        "[TR]\n[TH][b]{}[/b][/TH][/TR]", "[/b][/TH]\n[TH][b]", "[TABLE=x]", "[/TABLE]", turned=True
    ),
    "bbcode with colons": lines("[tr][td]{} :[/td][td]{}[/td][/tr]", "[table]", "[/table]"),
    "pipes with colons": lines("{} : | {}\n"),
    "coloured": lines("\x1b[1m{} :\x1b[0m {}\n"),
    "csv in code": table("{}\n", ";", "[code]", "[/code]"),
    "markdown": table("| {} |\n", " | ", "Ma ligue :\n\n", "\nMerci !", "|:--|--:|\n"),
    "no outer pipes": table("{}\n", "|", rule="---|---\n"),
    "no alignment row": table("|{}|\n", "|"),
    "bold cells, quoted": table("> | **{}** |\n", "** | **", rule="> | - | - |\n"),
    "markdown columns": table("| {} |\n", " | ", rule="|-|-|\n", turned=True, corner="Stat"),
    "empty corner": table("| {} |\n", " | ", rule="|-|-|\n", turned=True, corner=""),
    "a table each": lines("| {} | {} |\n", before="| | |\n|---|---|\n"),
}


@pytest.fixture
def pasted(tmp_path):
    def write(text):
        (tmp_path / "pasted.txt").write_text(text, encoding="utf-8")
        return tmp_path / "pasted.txt"

    return write


@pytest.mark.parametrize("form", FORMS)
def test_every_form_keeps_every_name(pasted, form):
    for names in (NAMES, *([name] for name in NAMES)):
        found = load_heroes(pasted(FORMS[form](names)))
        assert list(found.values()) == [replace(BOB, name=name) for name in names]


@pytest.mark.parametrize(
    ("file", "name"), [("hash", "Bob #1"), ("bullets", "Bob"), ("bbcode", "Bob")]
)
def test_the_cases(file, name):
    assert load_heroes(CASES / f"pasted-{file}.txt") == {name: replace(BOB, name=name)}


def test_markdown_escapes_are_undone_only_in_markdown(pasted):
    escaped = [r"\[ABC\] xX\_Bob\_Xx \| \#1", r"\*\*Bob\*\*"]
    for form in ("markdown", "bold label"):
        found = load_heroes(pasted(FORMS[form](escaped)))
        assert list(found) == ["[ABC] xX_Bob_Xx | #1", "**Bob**"]
    assert list(load_heroes(pasted(FORMS["plain"]([r"¯\_o_/¯"])))) == [r"¯\_o_/¯"]


@pytest.mark.parametrize(
    "powers", ["\n  1. **Soins**\n  2. Berserk", "[list][*]Soins[*]Berserk[/list]"]
)
def test_powers_may_be_a_list_of_their_own(pasted, powers):
    found = load_heroes(pasted(FORMS["dashes"](["Bob"]) + f"- Pouvoirs : {powers}"))
    assert found["Bob"].powers == {"healing", "berserk"}


def test_what_is_skipped_beside_a_table_is_told(pasted):
    heroes = FORMS["markdown"](["Bob"])
    with pytest.warns(InputWarning, match="skipped the table at line 8, which lacks a header"):
        assert list(load_heroes(pasted(heroes + "\n| rang | club |\n| 1 | Nord |"))) == ["Bob"]
    with pytest.warns(InputWarning, match="skipped the sheets beside them"):
        assert list(load_heroes(pasted(heroes + "\n" + FORMS["plain"](["Ann"])))) == ["Bob"]


def test_a_fault_in_a_table_has_its_place(pasted):
    with pytest.raises(InputError, match=r"table at line 3, row 2 \('Bob'\): field 'Vie'"):
        load_heroes(pasted(FORMS["markdown"](["Bob"]).replace("320", "x")))


def test_an_error_tells_pasted_text_from_yaml(pasted, tmp_path):
    with pytest.raises(InputError, match="found no table, and no sheet with a field on each line"):
        load_heroes(pasted("[ABC] Bob a 320 points de vie"))
    (path := tmp_path / "heroes.yaml").write_text(indented(["A", "B"]).replace("320", "x"), "utf-8")
    with pytest.raises(InputError, match="field 'Vie'") as caught:
        load_heroes(path)
    assert "pasted sheets" not in str(caught.value)


@pytest.mark.parametrize("language", ["en", "fr"])
def test_our_own_listing_reads_back(duel, pasted, tmp_path, language):
    heroes = [
        replace(BOB, name="龍龍龍龍龍 #1", powers=["taunt", "healing"]),
        replace(BOB, hp=10**6),
    ]
    save_heroes(tmp_path / "heroes.json", heroes)
    listing = duel("heroes", tmp_path / "heroes.json", "--lang", language).stdout
    assert list(load_heroes(pasted(f"[code]\n{listing}[/code]")).values()) == heroes


@pytest.mark.parametrize("ending", ["yaml", "json"])
def test_what_we_write_can_still_be_pasted(pasted, tmp_path, ending):
    heroes = [replace(BOB, name=name, weapon="long " * 30 + "#1") for name in NAMES]
    save_heroes(path := tmp_path / f"heroes.{ending}", heroes)
    assert list(load_heroes(pasted(path.read_text("utf-8"))).values()) == heroes


def test_names_as_keys_and_yamls_own_comments(pasted):
    fields = "".join(f"  {a}: {b}\n" for a, b in zip(LABELS[1:], values("")[1:], strict=True))
    assert list(load_heroes(pasted(f"!Bob le fort:\n{fields}Bob #1:\n{fields}"))) == [
        "!Bob le fort",
        "Bob #1",
    ]
    assert list(load_heroes(pasted(f"- name: Bob  # Mine.\n{fields}"))) == ["Bob"]


@pytest.mark.parametrize(
    "text",
    [
        "- Camp: alliés\n- Classe: templier\n- Nom: Bob #1\n\n- Camp: ennemis\n- Classe: clerc",
        "| Camp | Classe | Nom |\n|-|-|-|\n| alliés | templier | Bob #1 |\n| ennemis | clerc | |",
        "allies:\n  - class: templar\n    name: Bob #1\nenemies:\n  - class: cleric",
    ],
)
def test_pasted_teams(pasted, text):
    assert load_teams(pasted(text)).labels == (["Bob #1"], ["Cleric"])


def test_a_team_file_can_still_be_pasted(pasted):
    path = ROOT / "examples" / "teams.yaml"
    assert load_teams(pasted(path.read_text())) == load_teams(path)


@pytest.mark.parametrize(
    "line", ["- {}: {}\n", "1. **{} :** {}\n", "> • {} : `{}`\n", "[*][b]{} :[/b] {}"]
)
def test_pasted_chains(pasted, line):
    chains = {"Bob #1": "att(100%)", "[ABC] Bob": "def(50%) att(50%)", "xX_O_Xx": "def(100%)"}
    text = "".join(line.format(*each) for each in chains.items())
    assert load_chains(pasted(text)) == {label: Chain.parse(each) for label, each in chains.items()}
