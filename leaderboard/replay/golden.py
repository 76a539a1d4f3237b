"""Known laps, on each ground and under each version of the rules, to check compiled physics by."""

from pathlib import Path

import msgspec

from leaderboard.rulesets.inputs import Run

FILE = Path(__file__).with_suffix(".json")


class GoldenLap(msgspec.Struct, frozen=True):
    track: str
    course: list[int]
    inputs: list[Run]
    time_ms: int


def laps() -> list[GoldenLap]:
    return msgspec.json.decode(FILE.read_bytes(), type=list[GoldenLap])
