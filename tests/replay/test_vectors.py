"""The golden laps. If one of these changes, the rules have changed and need a new version."""

import msgspec
import pytest

from leaderboard.replay import compiled, golden, interpreted
from leaderboard.replay.inputs import pack
from leaderboard.replay.physics import state as at
from tests.replay.listings import COURSES, EDGES, LAPS, REAL, SOURCE, TUNED, stretches
from tests.replay.samples import DIRT, TRACKS, all_states
from trackgen.spec import STOCK_RULES, TUNED_RULES


@pytest.mark.parametrize("lap", LAPS, ids=lambda lap: lap["name"])
def test_a_published_lap_replays_as_published(lap):
    # A replay reads nothing of a track but its course.
    track = msgspec.structs.replace(DIRT, course=COURSES[lap["course"]])
    for engine in (compiled, interpreted):
        [found] = engine.judge(track, [(pack(lap["inputs"]), None)])
        for field in ("reason", "time_ms", "splits_ms", "tick", "path_hash"):
            assert str(getattr(found, field)) == str(lap[field])
    states = all_states(track, lap["inputs"])
    assert [states[state[at.TICK]][: at.SPLITS] for state in lap["states"]] == lap["states"]


@pytest.mark.parametrize("lap", LAPS, ids=lambda lap: lap["name"])
def test_the_listings_of_the_spec_are_enough_to_replay_it(lap):
    port = {}
    exec(SOURCE, port)
    assert [each.after["tick"] for each in stretches(lap) if not each.passes(port)] == []


def test_the_published_courses_are_those_of_their_tracks():
    assert REAL["rules_version"] == EDGES["rules_version"] == STOCK_RULES
    assert TUNED["rules_version"] == TUNED_RULES
    assert TUNED["fields"] == REAL["fields"]
    assert REAL["fields"] == EDGES["fields"] == [name.lower() for name in at.FIELDS]
    for name, track in TRACKS.items():
        assert REAL["courses"][name]["track"] == track.id
        assert REAL["courses"][name]["course"] == track.course


def test_the_laps_checked_at_load_cover_both_grounds_and_both_versions():
    assert {min(2, lap.course[0]) for lap in golden.laps()} == {0, 1, 2}


def test_the_blocks_of_a_dirt_course_are_in_driving_order():
    body, west, north, columns = DIRT.course[7:11]
    used = [DIRT.course[body + (tile.y - north) * columns + tile.x - west] for tile in DIRT.tiles]
    assert list(dict.fromkeys(used)) == sorted(set(used))
