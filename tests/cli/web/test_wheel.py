import shutil
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest

from browsing import Served
from support import ROOT


@pytest.mark.slow
def test_the_page_is_served_from_a_wheel(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("duel_env", "agents", "training", "cli"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    own = {each.name for each in source.rglob("*.*")}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from hatchling import build; build.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert own <= {each.name for each in site.rglob("*.*")}

    (site / "duel_cli" / "web" / "static" / "proof.txt").write_text("from the wheel")
    served = Served(tmp_path, PYTHONPATH=str(site))
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    try:
        assert fetch(f"{served.address}static/proof.txt").read() == b"from the wheel"
        assert "Trouver la meilleure chaîne" in fetch(f"{served.address}?lang=fr").read().decode()
    finally:
        assert served.stop() == 0


def test_an_editable_install_is_plain_paths_that_a_type_checker_can_follow(tmp_path):
    build = f"from hatchling import build; build.build_editable({str(tmp_path)!r})"
    subprocess.run([sys.executable, "-c", build], cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        [listing] = (name for name in wheel.namelist() if name.endswith(".pth"))
        folders = [Path(line) for line in wheel.read(listing).decode().splitlines()]
    typed = {marker.parent.name for folder in folders for marker in folder.glob("*/py.typed")}
    assert typed == {"duel_env", "duel_agents", "duel_training", "duel_cli"}
