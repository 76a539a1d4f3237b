import pytest
from django.core.management import CommandError

from tests.webassembly.modules import RULESET, publish, rally

LEVELS = '[events.cup]\ntracks = ["Old Harbour", "circuit-7"]\n'


def test_a_trusted_event_may_name_the_studios_own_levels(game, tmp_path):
    publish(tmp_path, f'{LEVELS}ruleset = "trusted"')
    level, circuit = (game.read(f"tracks/{each}") for each in game.read("events/cup")["boards"])
    assert (level["kind"], level["file"], circuit["kind"]) == ("studio", None, "circuit")
    assert level["id"].startswith("track-old-harbour-")
    assert game.read(f"tracks/{level['id']}") == level


def test_a_trusted_event_without_tracks_has_one_level_of_its_own_name(game, tmp_path):
    text = '[events.cup]\nruleset = "trusted"'
    publish(tmp_path, text)
    event = game.read("events/cup")
    assert (event["tracks"], event["boards"]) == (["cup"], ["event-cup-race1"])
    assert "already matches" in publish(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        LEVELS,
        f'{RULESET}{LEVELS}ruleset = "cart"',
        '[events.cup]\ntracks = ["random-drit"]\nruleset = "trusted"',
    ],
)
def test_a_mistyped_track_is_still_a_mistake(game, tmp_path, text):
    with pytest.raises(CommandError, match="No track is named"):
        publish(tmp_path, text)


def test_no_reference_lap_sets_a_medal_there(game, tmp_path):
    text = '[events.cup]\ntracks = ["harbour"]\nruleset = "trusted"\nreference_laps = "laps.json"'
    with pytest.raises(CommandError, match="reference_laps"):
        publish(tmp_path, text, laps=[{"inputs": [[1, 0, 1]], "time_ms": 17, "medal": "gold"}])


def test_the_commands_that_drive_say_why_they_cannot(game, tmp_path):
    publish(tmp_path, f'{LEVELS}ruleset = "trusted"')
    (track := tmp_path / "track.json").write_bytes(game.get("tracks/event-cup-race2").content)
    (lap := tmp_path / "lap.json").write_text('{"inputs": [[1, 0, 1]], "time_ms": 17}')
    for command in (["drive", track], ["verify", track, lap]):
        with pytest.raises(CommandError, match="server times"):
            rally(*command)
