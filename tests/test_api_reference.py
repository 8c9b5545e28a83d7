"""Every public name has a whole docstring, its examples run, and the site shows it."""

import doctest
import importlib
import inspect
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

import gymnasium
import lxml.html
import pytest
from gymnasium.envs.registration import load_env_creator

import build_manual
from api_extension import INTERNAL
from api_pages import entries_of
from support import QUICK, ROOT

LIBRARIES = ("duel_env", "duel_agents", "duel_training")
PACKAGES = (*LIBRARIES, *(f"{name}.skirmish" for name in LIBRARIES))
API = ROOT / build_manual.API
ENTRIES = [entry for page in sorted(API.glob("*.md")) for entry in entries_of(page.read_text())]


def public_names():
    found = {}
    for package in map(importlib.import_module, PACKAGES):
        found |= {f"{package.__name__}.{name}": getattr(package, name) for name in package.__all__}
    for spec in gymnasium.registry.values():
        for path in (spec.entry_point, spec.vector_entry_point):
            if str(path).startswith("duel_env"):
                found[path.replace(":", ".")] = load_env_creator(path)
    return found


def imported(identifier):
    module, _, name = identifier.rpartition(".")
    return getattr(importlib.import_module(module), name)


PUBLIC = public_names()
PARTS = {each.identifier: imported(each.identifier) for each in ENTRIES if "." not in each.name}
WITH_EXAMPLES = [name for name, thing in PUBLIC.items() if ">>>" in (thing.__doc__ or "")]


def own_bases(kind):
    return [base for base in kind.__mro__ if base.__module__.startswith(LIBRARIES)]


def members_of(kind):
    """The public methods and properties that a class has from this project, by name."""
    members = {}
    for base in reversed(own_bases(kind)):
        for name, member in vars(base).items():
            is_hidden = name.startswith(("_", "model_")) or name in INTERNAL.get(base.__name__, ())
            member = getattr(member, "__func__", member)
            is_code = inspect.isfunction(member) or isinstance(member, property | cached_property)
            is_second_name = isinstance(member, property) and member.fget.__name__ != name
            if is_code and not is_hidden and not is_second_name:
                members[name] = member
    return members


def listed_in(section, thing):
    """The names that a section of the docstring describes."""
    found = re.search(rf"^{section}:\n((?: .*\n?)+)", inspect.cleandoc(thing.__doc__), re.MULTILINE)
    return set(re.findall(r"^    \**(\w+): \S", found[1], re.MULTILINE)) if found else set()


def parameters_of(function):
    return set(inspect.signature(function).parameters) - {"self", "cls"}


def faults_of_function(function, is_method=False):
    if not function.__doc__:
        return ["has no docstring"]
    function = inspect.unwrap(function)  # Its `**where` is described as one argument.
    parameters = parameters_of(function)
    described = listed_in("Args", function)
    faults = [f"does not describe {name}" for name in parameters - described]
    faults += [f"describes {name}, which it does not take" for name in described - parameters]
    returns = inspect.signature(function).return_annotation is not None
    # Like a property, a method with no arguments may say what it returns in its first line.
    if returns and (parameters or not is_method):
        has_section = re.search(r"^ *(Returns|Yields):\n +\S", function.__doc__, re.MULTILINE)
        faults += [] if has_section else ["does not describe what it returns"]
    return faults


def faults_of_fields(kind):
    if not kind.__doc__ or kind.__doc__.startswith(f"{kind.__name__}("):  # A dataclass's default.
        return ["has no docstring"]
    fields = {*getattr(kind, "model_fields", ()), *getattr(kind, "_fields", ())}
    if inspect.isfunction(kind.__init__) and kind.__init__.__module__.startswith(LIBRARIES):
        fields |= parameters_of(kind.__init__)
    for base in own_bases(kind):
        if base.__doc__:
            fields -= listed_in("Args", base) | listed_in("Attributes", base)
    return [f"does not describe {name}" for name in fields]


def faults_of(thing):
    if not inspect.isclass(thing):
        return faults_of_function(thing)
    faults = faults_of_fields(thing)
    for name, member in members_of(thing).items():
        if inspect.isfunction(member):
            faults += [f"{name} {fault}" for fault in faults_of_function(member, is_method=True)]
        elif not member.__doc__:
            faults.append(f"{name} has no docstring")
    return faults


def test_every_public_name_has_a_whole_docstring():
    faults = {name: faults_of(thing) for name, thing in PUBLIC.items()}
    faults |= {name: faults_of_fields(kind) for name, kind in PARTS.items()}
    assert {name: found for name, found in faults.items() if found} == {}


def test_a_docstring_that_leaves_something_out_is_found():
    def scaled(value, factor) -> float:
        """Scale a value.

        Args:
            value: The value.
        """

    assert faults_of(scaled) == ["does not describe factor", "does not describe what it returns"]


def test_the_pages_list_every_public_name_once():
    assert sorted(entry.name for entry in ENTRIES if "." in entry.name) == sorted(PUBLIC)


def test_each_name_links_to_its_own_source():
    for entry in ENTRIES:
        assert imported(entry.identifier).__module__ == entry.module, entry.name


def test_the_pages_that_docstrings_cite_exist():
    folders = (ROOT / name for name in ("duel_env", "agents", "training"))
    sources = (file for folder in folders for file in folder.rglob("*.py"))
    cited = {page for file in sources for page in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert cited
    assert {page for page in cited if not (ROOT / page).exists()} == set()


@pytest.fixture
def small_budget(monkeypatch, tmp_path, short_curves):
    """The examples run in an empty folder, on the small budget, and no learner trains for long."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(max_workers=1) as this_process:
        shorter = {
            "duel_training.train": {"steps": 1_000},
            "duel_training.benchmark": {"steps": 1_000, "executor": this_process},
        }
        for name, thing in PUBLIC.items():
            if inspect.isfunction(thing) and "budget" in parameters_of(thing):
                monkeypatch.setattr(name, partial(thing, budget=QUICK, **shorter.get(name, {})))
        yield


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_run(name, small_budget):
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, None)
    outcome = doctest.DocTestRunner(verbose=False).run(example)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_headings_get_the_anchors_of_github():
    page = "# Ton héros, l'été\n## `duel train`\n```sh\n# a comment\n```\n## [A](b.md) & c\n# A  c"
    anchors = re.findall(r"\{ #(.*) \}", build_manual.with_anchors(page))
    assert anchors == ["ton-héros-lété", "duel-train", "a--c", "a--c-1"]


def test_the_navigation_must_have_every_page_and_no_other():
    navigation = [{"Home": "README.md"}, {"Guides": ["docs/gone.md"]}]
    faults = build_manual.navigation_faults([Path("README.md"), Path("docs/new.md")], navigation)
    assert [fault.split()[0] for fault in faults] == ["docs/new.md", "docs/gone.md"]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the repository, so that no test writes in site/."""
    folder = tmp_path_factory.mktemp("manual") / "checkout"
    left_out = shutil.ignore_patterns(".*", "__pycache__", "node_modules")

    def ignore(parent, names):
        outputs = {"build", "dist", "runs", "site"} if Path(parent) == ROOT else set()
        return left_out(parent, names) | outputs

    return shutil.copytree(ROOT, folder, ignore=ignore)


@pytest.fixture(scope="module")
def site(checkout):
    """Each page of the built site, parsed, by its path."""
    assert build_manual.build(checkout) == 0
    pages = (checkout / "site").rglob("*.html")
    return {page.relative_to(checkout / "site"): lxml.html.parse(page) for page in pages}


@pytest.mark.slow
def test_the_site_shows_every_public_name_with_its_members(site):
    pages = [page for path, page in site.items() if path.parent == build_manual.API]
    headings = {each for page in pages for each in page.xpath("//*[self::h3 or self::h4]/@id")}
    expected = {*PUBLIC, *PARTS}
    for name, thing in PUBLIC.items():
        if inspect.isclass(thing) and thing.__name__ == name.rpartition(".")[2]:
            expected |= {f"{name}.{member}" for member in members_of(thing)}
    assert expected - headings == set()


@pytest.mark.slow
def test_the_site_spells_out_the_keywords_of_a_matchup(site):
    page = site[build_manual.API / "duel_agents.html"]
    [heading] = page.xpath("//h3[@id='duel_agents.evaluate']")
    entry = heading.getparent().text_content()
    assert "opponent_policy" in entry
    assert "**where" not in entry


@pytest.mark.slow
def test_the_site_loads_nothing_from_another_host(site):
    for path, page in site.items():
        loaded = page.xpath("//@src | //link/@href")
        assert loaded
        assert [each for each in loaded if re.match(r"(https?:)?//", each)] == [], path


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("[A page](nowhere.md)", "does not exist"),
        ("[A heading](README.md#nowhere)", "does not exist"),
        ("[A file](examples/nowhere.py)", "does not exist"),
        ("::: faulty.scale", "does not appear in the function signature"),
    ],
)
def test_a_warning_fails_the_build(line, complaint, tmp_path, capfd):
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    config = (ROOT / "zensical.toml").read_text()
    short_nav = f"nav = {list(build_manual.TOP_PAGES)}"
    (tmp_path / "zensical.toml").write_text(re.sub(r"(?ms)^nav = .*?^\]", short_nav, config))
    faulty = 'def scale():\n    """Scale.\n\n    Args:\n        factor: By how much.\n    """\n'
    (tmp_path / "faulty.py").write_text(faulty)
    for page in build_manual.TOP_PAGES:
        (tmp_path / page).write_text(f"# Title\n\n{line}\n")
    assert build_manual.build(tmp_path) != 0
    assert complaint in "".join(capfd.readouterr())
