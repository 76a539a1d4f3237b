"""Runs JavaScript in Node against a lone copy of the module, as an outside developer has it."""

import json
import shutil
import subprocess

from tests import ROOT
from tests.servers import need

MODULE = ROOT / "leaderboard/static/client/rally.js"

PRELUDE = """
import { readFileSync } from "node:fs";
import * as rally from "./rally.mjs";
const given = JSON.parse(readFileSync(0, "utf8"));
const answer = (value) => process.stdout.write(JSON.stringify(value), () => process.exit());
"""


def run_in_node(folder, script, **given):
    """The script has `rally` and `given`, and ends by calling `answer`."""
    shutil.copy(MODULE, folder / "rally.mjs")
    (folder / "script.mjs").write_text(PRELUDE + script)
    flags = ["--disallow-code-generation-from-strings", "--experimental-websocket"]
    command = [need("node"), *flags, "script.mjs"]
    done = subprocess.run(
        command, cwd=folder, input=json.dumps(given), capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
