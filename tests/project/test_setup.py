"""How scripts/setup chooses a Python."""

import os
import subprocess
import sys

import pytest

from tests import ROOT

# Stands in for a Python and for the environments that it makes. Its pip runs a shell command.
PYTHON = """#!/bin/sh
case "$*" in
--version) echo "Python {version}" ;;
"-m venv --clear "*) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
"-m pip install "*) {pip} ;;
esac
"""
NO_WHEEL = "echo '    The user requested (constraint) numba==0.68.1'; exit 1"
OFFLINE = "echo 'WARNING: Retrying'; echo 'ERROR: No matching distribution found for x'; exit 1"


@pytest.fixture
def setup(tmp_path):
    def setup(pips, **variables):
        for version in ("3", "3.14", "3.13", "3.12", "3.11"):
            python = tmp_path / f"python{version}"
            python.write_text(PYTHON.format(version=version, pip=pips.get(version, NO_WHEEL)))
            python.chmod(0o755)
        env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHON": ""}
        env |= {"VENV": str(tmp_path / "my venv")} | variables
        return subprocess.run([ROOT / "scripts/setup"], env=env, capture_output=True, text=True)

    return setup


def test_the_first_python_with_wheels_is_chosen_and_kept(setup, tmp_path):
    assert setup({"3.13": "true", "3.12": "true"}).returncode == 0
    assert "Python 3.13" in (tmp_path / "my venv/bin/python").read_text()
    again = setup({})
    assert (again.returncode, again.stderr) == (0, "")


def test_a_lost_connection_is_not_blamed_on_wheels(setup):
    done = setup({"3": OFFLINE, "3.14": "true"})
    assert done.returncode == 1
    assert "Retrying" in done.stderr


def test_a_folder_that_is_no_environment_is_not_emptied(setup, tmp_path):
    done = setup({"3": "true"}, VENV=str(tmp_path))
    assert done.returncode == 1
    assert "is not a virtual environment" in done.stderr
    assert (tmp_path / "python3").exists()


def test_real_pip_builds_nothing_from_source_and_one_line_says_what_to_do(setup, tmp_path):
    (tmp_path / "hatchling-1.0.tar.gz").touch()
    no_wheels = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    done = setup({}, PYTHON=sys.executable, **no_wheels)
    assert done.returncode == 3
    _, advice = done.stderr.splitlines()
    assert advice.startswith("hatchling has no wheel for Python 3.")
    assert not (tmp_path / "my venv").exists()
