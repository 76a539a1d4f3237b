"""A lap as positions over time, for drawing it and for comparing it with another."""

from collections.abc import Iterator
from math import atan2, degrees, dist

from leaderboard.replay.centre import Point, centre_line
from leaderboard.replay.inputs import unpack
from leaderboard.replay.interpreted import states
from leaderboard.replay.physics import state as at
from leaderboard.rulesets.interface import Trace
from trackgen.track import Track

INTERVAL_TICKS = 4


def trace(track: Track, packed: bytes) -> Trace:
    samples = []
    for state in states(track.course, unpack(packed)):
        if state[at.TICK] % INTERVAL_TICKS == 0:
            samples.append(state[: at.SPLITS])
    if state[at.TICK] % INTERVAL_TICKS:
        samples.append(state)
    places = [(sample[at.X] / at.ONE, sample[at.Y] / at.ONE) for sample in samples]
    line = centre_line(track)
    return Trace(
        interval_ticks=INTERVAL_TICKS,
        ticks=state[at.TICK],
        time_ms=state[at.FINISH_MS] or None,
        splits_ms=state[at.SPLITS : at.SPLITS + state[at.SPLIT_COUNT]],
        x=[round(x) for x, _ in places],
        y=[round(y) for _, y in places],
        heading=[round(degrees(atan2(s[at.HEADING_Y], s[at.HEADING_X]))) % 360 for s in samples],
        progress=[round(point * track.distance / len(line)) for point in _along(line, places)],
    )


def _along(line: list[Point], places: list[Point]) -> Iterator[float]:
    """Each place as a fractional index of `line`. Walking there keeps to the truck's own arm."""
    count, index = len(line), 0
    for place in places:
        for way in (1, -1):
            while dist(place, line[(index + way) % count]) < dist(place, line[index % count]):
                index += way
        behind, here, ahead = (dist(place, line[(index + way) % count]) ** 2 for way in (-1, 0, 1))
        # The lowest point of the parabola through the three squared distances.
        yield index + (behind - ahead) / (2 * (behind + ahead - 2 * here) or 1)
