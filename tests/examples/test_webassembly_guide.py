"""Follows docs/webassembly.md: its files are written as it shows them, and its commands run."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from scripts.throwaway import RALLY
from tests import ROOT
from tests.servers import need

GUIDE = (ROOT / "docs/webassembly.md").read_text()


def steps(guide):
    """Shell commands. A block that is not one names its file in its first line."""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", guide, re.DOTALL):
        yield block if language == "sh" else f"cat > {block.split()[1]} <<'END'\n{block}END\n"


def compiler_for(language):
    if language == "C":
        need("wasm-ld")
        return need("clang")
    found = subprocess.run([ROOT / "scripts/wasm-rustc"], capture_output=True, text=True)
    return need(found.stdout.strip() or "rustc with libstd-rust-dev-wasm32")


@pytest.mark.parametrize(("language", "other"), [("C", "Rust"), ("Rust", "C")])
def test_the_guide_leads_from_an_empty_folder_to_a_verified_lap(server, tmp_path, language, other):
    need("node")
    programs = tmp_path / "rally/.venv/bin"
    programs.mkdir(parents=True)
    for program in map(Path, (RALLY[0], compiler_for(language))):
        (programs / program.name).symlink_to(program)
    name = f"sprint_{language.lower()}"  # Both languages share the server.
    guide = re.sub(rf"### In {other}\n.*?(?=\n##+ )", "", GUIDE, flags=re.DOTALL)
    guide = guide.replace("http://127.0.0.1:8000", server.url)
    guide = guide.replace("event-sprint", f"event-{name.replace('_', '-')}")
    script = list(steps(re.sub(r"(?<!event-)sprint", name, guide)))

    def run(commands, folder):
        command = ["bash", "-ec", commands]
        done = subprocess.run(command, cwd=folder, env=server.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    output = run("".join(script), tmp_path / "rally")
    saved = tmp_path / name / "lap.json"
    lap = json.loads(saved.read_text())
    assert 3700 <= lap["time_ms"] <= 3900  # Its gas is partly random.
    assert f"verified: {lap['time_ms']} ms, rank 1\nEvery tick agrees.\n" in output

    assert lap["inputs"][0] == [100, 100]
    lap["inputs"][:1] = [[41, 100], [59, 99]]
    saved.write_text(json.dumps(lap))
    assert "Tick 42 differs." in run(f'PATH="{programs}:$PATH"; {script[-1]}', saved.parent)
