"""The golden laps. If one of these changes, the rules have changed and need a new version."""

import json
import re
from types import SimpleNamespace

import msgspec
import pytest

from leaderboard.replay import compiled, golden, interpreted
from leaderboard.replay.inputs import pack
from leaderboard.replay.physics import state as at
from tests import ROOT
from tests.replay.samples import TRACKS, all_states
from trackgen.spec import RULES_VERSION

SPEC = ROOT / "docs/spec"
VECTORS = json.loads((SPEC / "vectors/laps.json").read_text())


@pytest.mark.parametrize("lap", VECTORS["laps"], ids=lambda lap: lap["name"])
def test_a_published_lap_replays_as_published(lap):
    course = VECTORS["courses"][lap["course"]]["course"]
    track = msgspec.structs.replace(TRACKS[lap["course"]], course=course)
    for engine in (compiled, interpreted):
        [found] = engine.judge(track, [(pack(lap["inputs"]), None)])
        for field in ("reason", "time_ms", "splits_ms", "tick", "path_hash"):
            assert str(getattr(found, field)) == str(lap[field])
    states = all_states(track, lap["inputs"])
    assert [states[state[at.TICK]][: at.SPLITS] for state in lap["states"]] == lap["states"]


@pytest.mark.parametrize("lap", VECTORS["laps"], ids=lambda lap: lap["name"])
def test_the_listings_of_the_spec_are_enough_to_replay_it(lap):
    text = (SPEC / "physics.md").read_text(encoding="utf-8")
    table = re.findall(r"^\| \d \| [^|]+" + r"\| (\d+) " * 4, text, re.MULTILINE)
    port = {"SURFACES": [tuple(map(int, row)) for row in table]}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), port)

    course, fields = VECTORS["courses"][lap["course"]]["course"], VECTORS["fields"]
    state = SimpleNamespace(**dict.fromkeys(fields, 0), splits=[])
    port["start"](state, course)
    states = [[getattr(state, field) for field in fields]]
    for ticks, steer, buttons in lap["inputs"]:
        for _ in range(ticks):
            port["step"](state, course, steer, buttons)
            states.append([getattr(state, field) for field in fields])
    assert [states[published[0]] for published in lap["states"]] == lap["states"]
    assert state.splits == lap["splits_ms"]


def test_the_published_courses_are_those_of_their_tracks():
    assert VECTORS["rules_version"] == RULES_VERSION
    assert VECTORS["fields"] == [name.lower() for name in at.FIELDS]
    for name, track in TRACKS.items():
        assert VECTORS["courses"][name]["track"] == track.id
        assert VECTORS["courses"][name]["course"] == track.course


def test_the_laps_checked_at_load_cover_both_grounds():
    assert {lap.course[0] for lap in golden.laps()} == {0, 1}
