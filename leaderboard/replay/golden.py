"""Known laps, one on each kind of ground, that the compiled physics must match before use."""

from pathlib import Path

import msgspec

from leaderboard.replay.inputs import Run

FILE = Path(__file__).with_suffix(".json")


class GoldenLap(msgspec.Struct, frozen=True):
    track: str
    course: list[int]
    inputs: list[Run]
    time_ms: int


def laps() -> list[GoldenLap]:
    return msgspec.json.decode(FILE.read_bytes(), type=list[GoldenLap])
