"""`rally track`, `drive` and `verify` on the tracks of a game file, which need no database."""

import json
from datetime import date

import pytest
from django.core.management import CommandError
from msgspec import convert, to_builtins

from leaderboard.management.arguments import decode_track
from tests.management.test_track import printed
from tests.trackgen.layouts import QUARRY, RING
from trackgen.generate import generate
from trackgen.spec import (
    Spline,
    circuit_spec,
    daily_spec,
    hand_made_spec,
    reusable_spec,
    with_rules,
)
from trackgen.track import Vehicle

QUARRY_TABLE = """\
[tracks.quarry]
cells = [[0,0], [1,0], [2,0], [3,0], [3,1], [3,2], [2,2], [1,2], [0,2], [0,1]]
"""
GAME = f"""{QUARRY_TABLE}
[tracks.ring]
points = [[300,0,0], [200,0,220], [-200,0,220], [-300,0,0], [-200,0,-220], [200,0,-220]]

[vehicles.buggy]
thrust = 1.2

[events.winter-cup]
tracks = ["quarry", "ring", "circuit-12345", "random-dirt", "published-earlier"]
vehicle = "buggy"
laps = 3
repeat = "weekly"

[daily]
laps = 2
"""
BUGGY = Vehicle(thrust=1200)
PLAIN = hand_made_spec("quarry", QUARRY)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text=GAME, name="game.toml"):
        (tmp_path / name).write_text(text)
        return name

    return save


def track_of(*arguments):
    return decode_track(printed("track", *arguments), "The output")


@pytest.mark.parametrize(
    ("name", "spec"),
    [
        ("quarry", PLAIN),
        ("track-quarry", PLAIN),
        (" Ring", hand_made_spec("ring", convert(to_builtins(RING), Spline))),
        ("winter-cup-race1", reusable_spec(PLAIN, BUGGY, 3)),
        ("Winter Cup race 1", reusable_spec(PLAIN, BUGGY, 3)),
        ("event-winter-cup-2027-01-04-race3", reusable_spec(circuit_spec(12345), BUGGY, 3)),
        ("circuit-7", circuit_spec(7)),
        ("2026-09-07-race2", with_rules(daily_spec(date(2026, 9, 7), 2), None, 2)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_name_gives_its_track_with_the_vehicle_and_laps_of_its_event(saved, name, spec):
    assert track_of(name, "--game", saved()) == generate(spec)


def test_a_random_track_is_that_of_its_round_and_comes_with_a_warning(saved, capsys):
    track = track_of("event-winter-cup-2027-01-06-race4", "--game", saved())
    assert (track.id, track.laps) == ("event-winter-cup-2027-01-04-race4", 3)
    assert "random track" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "splits"), [("ring", 10), ("winter-cup-race1", 6)])
def test_a_driven_lap_verifies_by_name_and_on_the_saved_track(saved, name, splits):
    game = ("--game", saved())
    lap = saved(printed("drive", name, *game), "lap.json")
    verdict = printed("verify", name, lap, *game)
    assert len(json.loads(verdict)["splits_ms"]) == splits
    assert printed("verify", saved(printed("track", name, *game), "track.json"), lap) == verdict


def test_a_game_file_alone_is_listed(saved):
    lines = [" ".join(line.split()) for line in printed("track", saved()).splitlines()]
    assert lines[0] == "quarry 10 tiles, 3,600 units, 2 gates, easy"
    assert lines[3] == "winter-cup-race2 ring, buggy, 3 laps"
    assert lines[-1] == "To draw one: rally track quarry --game game.toml -o quarry.png"


def test_a_game_file_stands_for_its_only_track(saved):
    assert track_of(saved(QUARRY_TABLE), "--format", "json") == generate(PLAIN)
    with pytest.raises(CommandError, match="has 2 tracks"):
        printed("drive", saved())


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (GAME, "quary", 'no track or race of that name. The nearest is "quarry"'),
        (GAME, "winter-cup", 'The nearest is "winter-cup-race'),
        (GAME, "winter-cup-race6", "last race of winter-cup is race5"),
        (GAME, "winter-cup-race5", r"needs \[tracks.published-earlier\]"),
        (GAME.replace('= "buggy"', '= "van"'), "winter-cup-race1", r"needs \[vehicles.van\]"),
        (GAME.replace(", [0,1]]", "]"), "quarry", r"Line 2, tracks.quarry.cells\[8\]: .* is open"),
        (GAME.replace("thrust", "thrst"), "quarry", 'Line 8, .* The nearest is "thrust"'),
        (GAME.replace("1.2", "0.5").replace("= 3", "= 10"), "winter-cup-race3", "too long"),
    ],
    ids=lambda value: "" if "\n" in value else value[:20],
)
def test_a_mistake_in_the_name_or_the_file_is_explained(saved, text, name, message):
    with pytest.raises(CommandError, match=message):
        printed("track", name, "--game", saved(text))


def test_the_list_names_every_unsound_track(saved):
    with pytest.raises(CommandError, match=r"(?s)2 mistakes.*tracks.quarry.*tracks.ring"):
        printed("track", saved(GAME.replace("[3,1], ", "").replace("[300,0,0]", "[300,99,0]")))


@pytest.mark.parametrize("name", ["event-winter-cup-race1", "track-quarry", PLAIN.id])
def test_an_id_that_only_a_server_knows_says_how_to_get_its_track(name):
    with pytest.raises(CommandError, match=f"api/v1/tracks/{name}`.*--game FILE"):
        printed("drive", name)


def test_a_file_may_be_named_like_such_an_id(saved):
    assert track_of(saved(printed("track", "circuit-7"), "track-7")).id == "circuit-7"
