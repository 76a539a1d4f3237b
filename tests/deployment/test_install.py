"""Installs Rally as a user would, and races outside the checkout."""

import os
import re
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest

from scripts.throwaway import Embedded
from tests import ROOT
from tests.project.laps import Racer
from tests.servers import need

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the work tree as it is now, less whatever git is told to ignore."""
    git = [need("git"), "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    env = {"PATH": os.environ["PATH"], "GIT_DIR": f"{folder}/rally.git", "GIT_WORK_TREE": str(ROOT)}
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Snapshot"]):
        subprocess.run([*git, *command], env=env, cwd=ROOT, check=True)
    return f"git+{folder.as_uri()}/rally.git"


@pytest.mark.slow
@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_runs_the_race_with_art_templates_and_static_files(
    source, tmp_path, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # It could bring in the checkout.
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python = home / "bin/python"
    subprocess.run([*PIP, "--python", python, "install", "--no-deps", source(tmp_path)], check=True)
    # The dependencies are borrowed. A path in a .pth file does not bring in the checkout.
    packages = Path(sysconfig.get_path("purelib", vars={"base": home}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    where = [python, "-c", "import leaderboard; print(leaderboard.__file__)"]
    assert str(home) in subprocess.check_output(where, cwd=tmp_path, text=True)

    cache = str(tmp_path / "numba")
    with Embedded(command=[str(home / "bin/rally")], NUMBA_CACHE_DIR=cache) as server:
        racer = Racer(server)
        assert racer.verdict(*racer.drive()) == "verified"
        picture = server.rally("track", "today-race1", "--format", "png", errors="replace")
        assert "PNG" in picture.stdout[:8]
        page = httpx.get(server.url, follow_redirects=True).raise_for_status()
        files = re.findall(r'"(/static/[^"]+)"', page.text)
        assert files
        for path in [*files, "/client/rally.js", "/admin/login/"]:
            assert httpx.get(server.url + path).status_code == 200, path
