"""Clients that stall or ask for costly work hold up nobody else."""

import select
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse, IncompleteRead

import pytest

from bench import load
from leaderboard import limits
from leaderboard.archive import exports
from leaderboard.replay import interpreted
from tests import asgi
from tests.fixtures import RACE1, refusal
from tests.servers import eventually


@pytest.mark.parametrize("path", ["/api/v1/players", f"/api/v1/boards/{RACE1}/laps", "/admin/"])
def test_a_stalled_upload_gets_a_408(game, connect, monkeypatch, path):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.1)
    link = connect(load.request(path, b"{}", game.player().token)[:-1])
    assert link.recv(12) == b"HTTP/1.1 408"


def test_stalled_large_uploads_hold_only_so_much_memory(api, connect, monkeypatch):
    monkeypatch.setattr(limits, "LARGE_BODIES_BYTES", limits.LAP_BODY_BYTES)
    path, large = "/tracks/circuit-1/practice", b"{}".ljust(limits.LAP_BODY_BYTES)
    request = load.request(f"/api/v1{path}", large)
    links = [connect(request[:size]) for size in (len(large) - 1000, 2 * limits.LARGE_BODY_BYTES)]
    [refused], _, _ = select.select(links, [], [], 60)
    assert refused.recv(12) == b"HTTP/1.1 503"
    assert api.post("/players", json={"name": "Small"}).status_code == 201


@pytest.mark.parametrize("hangs_up", [False, True])
def test_downloads_that_nobody_reads_give_up_their_places(api, connect, monkeypatch, hangs_up):
    started = threading.Semaphore(0)

    def endless(snapshot):
        started.release()
        while True:
            yield b"x" * 2**16

    monkeypatch.setattr(exports, "as_csv", endless)
    monkeypatch.setattr(limits, "STALL_SECONDS", 600 if hangs_up else 2)
    request = load.request(f"/api/v1/boards/{RACE1}/export.csv")
    links = [connect(request) for _ in range(limits.DOWNLOADS_AT_ONCE)]
    assert all(started.acquire(timeout=60) for _ in links)
    if hangs_up:
        assert refusal(api.get(f"/boards/{RACE1}/export.json")) == (503, "unavailable")
        for link in links:
            link.close()
    eventually(lambda: asgi.application().app.pools["default"].requests == 0)
    assert api.get(f"/boards/{RACE1}/export.json").status_code == 200
    if not hangs_up:
        cut_off = HTTPResponse(links[0])
        cut_off.begin()
        with pytest.raises(IncompleteRead):
            cut_off.read()


def test_practice_laps_that_fill_their_pool_hold_up_no_lap_or_page(game, api, monkeypatch):
    may_end, judge = threading.Event(), interpreted.judge
    monkeypatch.setattr(interpreted, "judge", lambda *lap: may_end.wait() and judge(*lap))
    player, lap = game.player(), game.lap()

    def practise():
        return api.post("/tracks/circuit-5/practice", json={"inputs": [[1, 8, 1]]}).status_code

    with ThreadPoolExecutor(limits.PRACTICE_AT_ONCE + 1) as pool:
        asked = [pool.submit(practise) for _ in range(limits.PRACTICE_AT_ONCE + 1)]
        try:
            eventually(lambda: any(each.done() for each in asked))
            headers = {"Authorization": f"Bearer {player.token}"}
            assert api.post(f"/boards/{RACE1}/laps", json=lap, headers=headers).status_code == 202
            assert api.get("/days/today").status_code == 200
        finally:
            may_end.set()
    assert sorted(each.result() for each in asked) == [200] * limits.PRACTICE_AT_ONCE + [503]
