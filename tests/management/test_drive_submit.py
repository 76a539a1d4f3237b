import io
import re
import socket
from types import SimpleNamespace

import httpx
import pytest
from django.core.management import CommandError, call_command

from leaderboard.management import racing
from leaderboard.management.remote import Remote

# Checks a board's ticket, and prints one that was issued some seconds before it.
BACKDATE = """
from datetime import timedelta
from django.utils import timezone
from leaderboard.fairplay.tickets import issue, redeem
from leaderboard.models import Board
board = Board.objects.get(name={!r})
print(issue(board, redeem({!r}, board, 0, timezone.now()).started_at - timedelta(seconds={})))
"""


def submit(track, url, *more):
    out = io.StringIO()
    call_command("drive", track, "--submit", url, *more, stdout=out)
    return out.getvalue()


def lap_in(output, server):
    lap_id = re.search(r"Lap (\S+) is", output)[1]
    return httpx.get(f"{server.url}/api/v1/laps/{lap_id}").json()


@pytest.mark.parametrize("spelling", ["http://{}", "{}", " HTTP://{}/ ", "http://{}/api/v1/"])
def test_a_new_bot_gets_a_verdict_and_a_rank_however_the_url_is_typed(server, spelling):
    output = submit("Today-Race2", spelling.format(server.url.removeprefix("http://")))
    lap = lap_in(output, server)
    assert (lap["status"], lap["player"]["bot"]) == ("verified", True)
    assert f"rank {lap['rank']} of {lap['total']}" in output


def test_a_token_joins_a_room_and_drives_its_circuit(server):
    api = f"{server.url}/api/v1"
    maker, guest = (
        httpx.post(f"{api}/players", json={"name": n}).json() for n in ("Host", "Guest")
    )
    room = httpx.post(f"{api}/rooms", headers={"Authorization": f"Bearer {maker['token']}"}).json()
    output = submit(room["board"], server.url, "--token", guest["token"], "--count", "2")
    assert output.count("rank 1 of 1") == 2
    assert lap_in(output, server)["player"]["name"] == "Guest"


# No other test's event has this layout.
YARD = """
[tracks.yard]
cells = [[0,0], [1,0], [2,0], [2,1], [1,1], [0,1]]
[events.yard-cup]
tracks = ["yard"]
laps = 2
repeat = "weekly"
[events.yard-record]
tracks = ["yard"]
[events.yard-rerun]
tracks = ["yard"]
"""


def test_an_events_board_is_found_by_its_id_its_name_in_the_game_file_or_its_track(
    server, tmp_path
):
    game, saved = tmp_path / "game.toml", tmp_path / "track.json"
    game.write_text(YARD)
    server.rally("apply", game)
    saved.write_bytes(httpx.get(f"{server.url}/api/v1/tracks/event-yard-cup-race1").content)
    for track, *more in (["event-yard-cup-race1"], ["yard-cup-race1", "--game", game], [saved]):
        lap = lap_in(submit(track, server.url, *more), server)
        assert re.fullmatch("event-yard-cup-[-0-9]{10}-race1", lap["board"])
        assert (lap["status"], len(lap["lap_times_ms"])) == ("verified", 2)
    with pytest.raises(CommandError, match="event-yard-record-race1, event-yard-rerun-race1"):
        submit("yard", server.url, "--game", game)


def test_a_rejected_lap_fails_the_command(server):
    arguments = ("drive", "today-race3", "--submit", server.url, "--seed", 424242)
    server.rally(*arguments)
    copy = server.rally(*arguments, check=False)
    assert copy.returncode == 1
    assert "is rejected (copy)" in copy.stdout


@pytest.mark.embedded
def test_it_drives_the_servers_own_track_and_waits_out_a_required_ticket(
    start_server, capsys, monkeypatch
):
    server = start_server(
        RALLY_TICKETS="required",
        RALLY_SEALED="1",
        RALLY_SURFACES="1",
        RALLY_TIME_ZONE="Pacific/Kiritimati",
    )
    ask, sleeps_s = Remote.ask, []

    def ask_as_if_the_sleeps_were_real(remote, method, path, shape, body=None):
        if isinstance(body, dict) and "ticket" in body:
            script = BACKDATE.format(path.split("/")[1], body["ticket"], sum(sleeps_s))
            body["ticket"] = server.rally("shell", "-v0", "-c", script).stdout.split()[-1]
        return ask(remote, method, path, shape, body)

    monkeypatch.setattr(racing, "time", SimpleNamespace(sleep=sleeps_s.append))
    monkeypatch.setattr(Remote, "ask", ask_as_if_the_sleeps_were_real)
    output = submit("today-race1", server.url, "--skill", "1")
    assert "rank 1 of 1" in output
    assert sum(sleeps_s) * 1000 >= lap_in(output, server)["time_ms"]
    assert "Tickets are required" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("track", "url", "more", "message"),
    [
        ("today-race1", "ftp://127.0.0.1", (), "not a server's URL"),
        ("today-race1", "http://127.0.0.1:port", (), "not a server's URL"),
        ("today-race1", "", (), "not a server's URL"),
        ("today-race1", "rally.invalid", (), "with https:// or http://"),
        ("today-race1", "{}/play", (), "does not answer as Rally does"),
        ("today-race1", "{}", ("--token", "rp_wrong"), "unauthenticated"),
        ("today-race1", "{}", ("--token", "rp_é"), "not a token"),
        ("2999-01-01-race1", "{}", (), "not_open_yet"),
        ("today-set", "{}", (), "A set has no track"),
        ("circuit-1", "{}", (), "needs a board"),
    ],
)
def test_a_mistake_gets_one_line(server, track, url, more, message):
    with pytest.raises(CommandError, match=message) as caught:
        submit(track, url.format(server.url), *more)
    assert "\n" not in str(caught.value)


def test_a_server_that_is_down_is_named():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(CommandError, match=f"Cannot reach {url}"):
            submit("today-race1", url)
