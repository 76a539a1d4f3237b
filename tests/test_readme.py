import re
import subprocess

import httpx

from scripts.throwaway import RALLY
from tests import ROOT
from tests.servers import eventually

README = (ROOT / "README.md").read_text()


def test_the_first_screen_puts_a_lap_on_the_board_each_time_it_is_run(start_server):
    server = start_server()
    commands = re.search(r"```bash\n(.*?)```", README, re.DOTALL)[1]
    commands = commands.replace("http://127.0.0.1:8000", server.url)
    commands = commands.replace(".venv/bin/rally", RALLY[0])
    for _ in range(2):
        command = ["bash", "-eo", "pipefail", "-c", commands]
        output = subprocess.check_output(command, text=True, env=server.env)
        assert '"status":"verified"' in output
        assert '"standings"' in output

    ranking = f"{server.url}/api/v1/boards/today-race1/ranking"
    eventually(lambda: httpx.get(ranking).json()["total"] == 2)
    page = httpx.get(server.url).text
    assert all(row["player"]["name"] in page for row in httpx.get(ranking).json()["standings"])


def test_every_link_between_docs_leads_to_a_file():
    for doc in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", doc.read_text()):
            assert (doc.parent / target).exists(), f"{doc.name} links to {target}"
