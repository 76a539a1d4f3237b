"""The driver and the planner, for other vehicles, several laps and hand-made layouts."""

import pytest

from leaderboard.driver import medals
from leaderboard.driver.laps import drive
from leaderboard.driver.medals import plan
from tests.driver.test_laps import verdicts
from tests.replay.rings import ring
from tests.replay.samples import BUGGY, DIRT
from tests.replay.test_vehicles import every_corner
from tests.trackgen.layouts import HAIRPINS, QUARRY, build, comb, eight
from trackgen.generate import LONGEST, generate
from trackgen.vehicles import check_length, steady_ticks, tuned


def check_medals(track, laps):
    assert [found.reason for found in verdicts(track, laps.values())] == [None] * 4
    par, gold, silver, bronze = (lap.time_ms for lap in laps.values())
    assert par < gold < silver < bronze
    assert bronze > 1.1 * par


@every_corner
def test_every_vehicle_is_driven_and_gets_medals(vehicle, monkeypatch):
    monkeypatch.setattr(medals, "TRIALS", 50)
    for layout in (QUARRY, HAIRPINS, eight()):
        track = tuned(build(layout), vehicle, 2)
        laps = [drive(track, seed=1, skill=skill) for skill in (0, 0.5, 1)]
        assert [found.reason for found in verdicts(track, laps)] == [None] * 3
        check_medals(track, plan(track))


@pytest.mark.parametrize(
    "track",
    [ring(50, 50), tuned(build(comb(5, 20)), BUGGY, 3), tuned(DIRT, BUGGY, 10)],
    ids=["196 tiles", "200 tiles three times", "ten laps"],
)
def test_a_long_race_gets_medals_and_a_beginner_finishes_it(track, monkeypatch):
    monkeypatch.setattr(medals, "SEARCH_TICKS", medals.SEARCH_TICKS // 20)
    check_length(track)
    check_medals(track, plan(track))
    assert verdicts(track, [drive(track, seed=1, skill=0)])[0].reason is None


def test_the_search_drives_no_more_ticks_for_ten_laps_than_for_three(monkeypatch):
    asked = []
    monkeypatch.setattr(
        medals, "improve", lambda _, route, __, trials: asked.append(trials) or route
    )
    for track in (generate(LONGEST["circuit"]), tuned(DIRT, BUGGY, 3), tuned(DIRT, BUGGY, 10)):
        plan(track)
    stock, three, ten = asked
    assert stock == medals.TRIALS
    assert 10 * ten == pytest.approx(3 * three, rel=0.01)
    assert 10 * ten < 3 * stock


def test_a_steady_lap_is_estimated_closely(monkeypatch):
    monkeypatch.setattr(medals, "TRIALS", 1)
    for layout in (QUARRY, HAIRPINS, eight()):
        track = tuned(build(layout), BUGGY, 3)
        newcomer_ms = plan(track)["bronze"].time_ms / medals.NEWCOMER_SLACK
        assert steady_ticks(track) * 1000 / 60 == pytest.approx(newcomer_ms, rel=0.12)
