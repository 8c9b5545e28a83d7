import shutil
import subprocess
import sys
import urllib.request
import zipfile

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
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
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
