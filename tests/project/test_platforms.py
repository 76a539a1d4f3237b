"""Rally on a system whose SQLite or time zones differ from this one's."""

import json
import sys
from importlib.resources import files

ON_OLD_SQLITE = """
import sqlite3
sqlite3.sqlite_version, sqlite3.sqlite_version_info = "3.34.1", (3, 34, 1)
from rally.cli import main
main()
"""


def test_an_old_sqlite_stops_start_up_with_one_line(unstarted):
    unstarted.command = [sys.executable, "-c", ON_OLD_SQLITE]
    done = unstarted.rally("serve", "--port", 0, check=False)
    [line] = done.stderr.splitlines()
    assert "needs SQLite 3.35 or later, and this Python has 3.34.1" in line
    assert done.returncode == 1


def test_a_time_zone_need_not_be_in_the_systems_folder(unstarted, tmp_path):
    (tmp_path / "Atlantis").write_bytes(
        files("tzdata.zoneinfo.Asia").joinpath("Tokyo").read_bytes()
    )
    unstarted.env |= {"PYTHONTZPATH": str(tmp_path), "RALLY_TIME_ZONE": "atlantis"}
    assert json.loads(unstarted.rally("track", "today-race1").stdout)["kind"] == "dirt"


def test_pages_show_times_in_the_games_zone(game, client, settings):
    settings.RALLY_TIME_ZONE = "Asia/Tokyo"
    assert "00:00 JST" in client.get("/").text
