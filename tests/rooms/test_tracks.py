import msgspec
import pytest

from leaderboard.models import PublishedLayout, PublishedVehicle
from tests.fixtures import refusal
from trackgen.spec import TileLoop

CELLS = ((0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (3, 2), (2, 2), (1, 2), (0, 2), (0, 1))


def publish(name, **layout):
    stored = msgspec.to_builtins(TileLoop(CELLS, **layout))
    PublishedLayout.objects.update_or_create(name=name, defaults={"layout": stored})


@pytest.fixture
def maker(game):
    publish("quarry")
    PublishedVehicle.objects.create(name="buggy", handling={"thrust": 1200})
    PublishedVehicle.objects.create(name="tractor", handling={"thrust": 500, "drag": 2000})
    return game.player()


def test_a_room_races_a_published_track_and_keeps_it_through_an_edit_and_a_rematch(game, maker):
    room = game.post("rooms", {"track": " Quarry", "vehicle": "BUGGY", "laps": 2.0}, maker).json()
    publish("quarry", surfaces=("ice",) * len(CELLS))
    track = game.read(f"tracks/{room['track']}")
    assert (track["laps"], track["vehicle"]["thrust"]) == (2, 1200)
    assert {tile["surface"] for tile in track["tiles"]} == {"dirt"}
    assert len(game.race(maker, room["board"])["lap_times_ms"]) == 2
    assert game.post(f"rooms/{room['code']}/rematch", by=maker).json()["track"] == room["track"]
    assert game.post("rooms", {"track": room["track"]}, maker).json()["track"] == room["track"]
    assert game.read("tracks/track-quarry")["tiles"][0]["surface"] == "ice"
    assert game.get("tracks/track-quarry")["Cache-Control"] == "no-cache"


def test_a_room_takes_names_as_the_game_file_spells_them(game, maker):
    publish("old-quarry")
    PublishedVehicle.objects.create(name="dune-buggy", handling={"thrust": 1300})
    room = game.post("rooms", {"track": "Old Quarry", "vehicle": "dune_buggy"}, maker).json()
    track = game.read(f"tracks/{room['track']}")
    assert (track["seed"], track["vehicle"]["thrust"]) == ("old-quarry", 1300)


def test_a_rematch_on_a_circuit_keeps_the_vehicle_and_the_laps(game, maker):
    room = game.post("rooms", {"seed": 7, "vehicle": "buggy", "laps": 3}, maker).json()
    rematch = game.post(f"rooms/{room['code']}/rematch", by=maker).json()
    first, second = (game.read(f"tracks/{each['track']}") for each in (room, rematch))
    assert (second["laps"], second["vehicle"]) == (3, first["vehicle"])
    assert second["seed"] != first["seed"] == 7


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"track": "nowhere"}, 404, "No such track"),
        ({"track": "quary"}, 404, "track-NAME for a published track"),
        ({"track": "track-quarry-0123456789abcdef"}, 404, "that version"),
        ({"vehicle": "boat"}, 404, "No vehicle is published as 'boat'"),
        ({"vehicle": "\0"}, 404, "No vehicle"),
        ({"track": "\0"}, 404, "No such track"),
        ({"laps": 11}, 400, "at most 10"),
        ({"vehicle": "tractor", "laps": 10}, 400, "too long"),
    ],
)
def test_a_wrong_choice_is_refused_with_its_cause(game, maker, body, status, cause):
    response = game.post("rooms", body, maker)
    assert (refusal(response)[0], cause in response.json()["detail"]) == (status, True)
