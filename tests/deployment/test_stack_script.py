import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.services import Service, free_port, is_alive
from scripts.throwaway import RALLY
from tests import ROOT
from tests.servers import eventually


@pytest.mark.slow
@pytest.mark.stack
def test_the_stack_script_says_how_to_reach_it_and_cleans_up(tmp_path):
    command = [sys.executable, "-m", "scripts.run_stack", "--port", str(free_port())]
    stack = Service(
        command,
        tmp_path / "stack.log",
        lambda: "is serving" in stack.output(),
        signal.SIGINT,
        cwd=ROOT,
    )
    try:
        stack.start()
        env_file = Path(re.search(r"first run: +\. (.+)", stack.output())[1])
        check = f". {env_file} && {RALLY[0]} migrate --check"
        assert subprocess.run(check, shell=True, env={}, cwd=tmp_path).returncode == 0
        family = stack.family()
        family[0].send_signal(signal.SIGINT)
        eventually(lambda: not any(map(is_alive, family)))
    finally:
        assert stack.stop() == 0
    assert not env_file.parent.exists()
