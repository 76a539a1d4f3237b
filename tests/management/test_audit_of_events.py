"""A round's file, as the public and as the studio get it."""

import copy
import io
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from leaderboard.boards.seals import commitment
from leaderboard.models import PublishedLayout, PublishedVehicle, Seal
from leaderboard.players.tokens import issue_server_key, revoke_server_key
from tests.archive.days import next_day
from tests.fixtures import RACES, refusal
from tests.management.test_audit import SECRET, audit  # noqa: F401 (a fixture)

# ruff: noqa: F811

CELLS = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2], [2, 2], [1, 2], [0, 2], [0, 1]]
FILE = "events/cup/rounds/2026-09-07/laps.jsonl"
RELEASED_DAY = Path(__file__).with_name("day-0.2.0.jsonl")


def key(game, *, manages=True):
    row, secret = issue_server_key("Studio", game.now, manages=manages)
    return SimpleNamespace(row=row, token=secret)


def lines_of(game, path=FILE, by=None):
    response = game.get(path, by)
    assert response.status_code == 200, response.content
    return [json.loads(line) for line in response.getvalue().splitlines()]


@pytest.fixture
def cup(game):
    """Two players' laps on a hand-made track and a sealed random one, in a round that is open."""
    PublishedLayout.objects.create(name="quarry", layout={"type": "tiles", "cells": CELLS})
    PublishedVehicle.objects.create(name="buggy", handling={"thrust": 1200})
    Seal.objects.create(event="cup", date="2026-09-07", secret=SECRET)
    _, *races = game.event(
        "cup", ["quarry", "random-dirt"], repeat="daily", vehicle="buggy", laps=2
    )
    players = enumerate([game.player(), game.player()], 1)
    return [game.race(player, race, seed) for seed, player in players for race in races]


def test_the_public_file_keeps_a_reused_tracks_inputs_and_its_audit_says_so(game, cup, audit):
    assert refusal(game.get(FILE)) == (409, "day_not_archived")
    next_day(game)
    revoked = key(game)
    revoke_server_key(revoked.row, game.now)
    lines = lines_of(game)
    for other in (key(game, manages=False), revoked, game.player()):
        assert lines_of(game, by=other) == lines
    assert ["inputs" in line for line in lines[1:5]] == [False, False, True, True]
    assert [game.get(f"laps/{lap['id']}/inputs").status_code for lap in cup[:2]] == [403, 200]
    code, said = audit(lines)
    assert (code, "2 of the laps were not replayed" in said) == (3, True)
    lines[1]["time_ms"] -= 1
    assert audit(lines)[0] == 1  # The set no longer adds up.


def test_a_manage_key_gets_every_input_of_any_round(game, cup, audit):
    game.event("cup", hidden=True)
    code, said = audit(lines_of(game, by=key(game)), "--seal", commitment(SECRET))
    assert code == 0, said
    assert "Confirmed: the rankings of event-cup-2026-09-07 so far" in said
    assert "  track track-quarry-" in said
    assert "  2 laps, thrust 1.2\n" in said
    next_day(game)
    assert "so far" not in audit(lines_of(game, by=key(game)))[1]
    assert refusal(game.get(FILE)) == (404, "not_found")


def test_a_changed_track_or_round_is_named(game, cup, audit):
    whole = lines_of(game, by=key(game))

    def spec(lines, race):
        return lines[0]["boards"][race - 1]["spec"]

    for tamper, words in [
        (lambda lines: spec(lines, 1)["layout"]["cells"].reverse(), "not the one that"),
        (lambda lines: spec(lines, 1)["vehicle"].update(grip=2000), "not the one that"),
        (lambda lines: spec(lines, 1).update(layout=None), "not the one that"),
        (lambda lines: spec(lines, 2).update(seed="easy"), "track of its seed"),
        (lambda lines: spec(lines, 2).update(layout=spec(lines, 1)["layout"]), "of its seed"),
        (lambda lines: spec(lines, 2).update(laps=3), "does not replay"),
        (lambda lines: spec(lines, 2).update(laps=0), "1 to 10 laps"),
        (lambda lines: spec(lines, 2)["vehicle"].update(thrust=10**6), "not allowed"),
        (lambda lines: lines[0].update(event="other"), "boards of event-other-2026-09-07"),
        (lambda lines: lines[0].update(boards=[]), "should be"),
        (lambda lines: lines[0].update(seal=None), "track of its seed"),
        (lambda lines: lines[1].update(type="standing"), "should be rank 1"),
        (lambda lines: lines[0]["boards"][0].update(private=True), "should be rank 1"),
    ]:
        lines = copy.deepcopy(whole)
        tamper(lines)
        code, said = audit(lines)
        assert (code, words in said) == (1, True), said


def test_a_permanent_event_without_copy_checks_may_rank_one_path_twice(game, audit):
    _, race = game.event("ring", ["circuit-7"], copy_checks=False)
    assert [game.race(game.player(), race, seed=1)["rank"] for _ in range(2)] == [1, 2]
    path = "events/ring/rounds/today/laps.jsonl"
    assert "permanent" in game.get(path).json()["detail"]
    lines = lines_of(game, path, key(game))
    code, said = audit(lines)
    assert (code, "no copy checks" in said) == (0, True), said
    lines[0]["copy_checks"] = True
    assert "same path" in audit(lines)[1]


def test_ten_races_with_published_inputs_are_confirmed(game, audit):
    tracks = ["random-circuit-hills", *["circuit-7"] * 9]
    _, *races = game.event("cup", tracks, repeat="daily", publish_inputs=True)
    ada = game.player()
    for race in races:
        game.race(ada, race, seed=1)
    next_day(game)
    code, said = audit(lines_of(game))
    assert (code, "set: every standing adds up (1)" in said) == (0, True), said


def test_a_day_with_a_vehicle_is_confirmed(game, audit):
    PublishedVehicle.objects.create(name="buggy", handling={"thrust": 1200})
    game.event("daily", ["random-dirt"] * 3, vehicle="buggy")
    next_day(game)
    game.race(game.player(), "2026-09-08-race1")
    next_day(game)
    lines = lines_of(game, "days/2026-09-08/laps.jsonl")
    assert lines == lines_of(game, "events/daily/rounds/2026-09-08/laps.jsonl")
    code, said = audit(lines)
    assert (code, "  thrust 1.2\n" in said) == (0, True), said


def test_a_released_days_file_is_confirmed_and_is_still_written_byte_for_byte(game, audit):
    released = RELEASED_DAY.read_bytes()
    assert audit(released)[0] == 0
    ada = game.player("Ada")
    for race, line in zip(RACES, released.splitlines()[1:], strict=False):
        game.send(ada, json.loads(line), race)
    game.work()
    next_day(game)
    assert game.get("days/2026-09-07/laps.jsonl").getvalue() == released


def test_a_key_goes_to_the_url_that_was_named_and_no_further(server):
    def run(url, secret):
        out = io.StringIO()
        call_command("audit", url, "--key", secret, stdout=out)
        return out.getvalue()

    secret = server.rally("serverkey", "create", "--manage", "Audits").stdout.strip()
    today = f"{server.url}/api/v1/days/today/laps.jsonl"
    with pytest.raises(CommandError, match="did not take that key"):
        run(today, "rk_wrong")
    with pytest.raises(CommandError, match="not a server key"):
        run(today, "rk_é")
    with pytest.raises(CommandError, match=r"redirects to '/admin/login.*never sent on"):
        run(f"{server.url}/admin/", secret)
    assert "so far follow from its laps" in run(today, f" {secret}\n")
