"""Laps as files hold them: JSON values that follow one another, a list, or `{"laps": [...]}`."""

import json
import re
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec

from leaderboard.rulesets.inputs import GivenInputs, TimeMs
from leaderboard.rulesets.interface import PackedLap, Ruleset

_NOT_SPACE = re.compile(r"\S")

Given = TypeVar("Given")


class _Lap(msgspec.Struct, Generic[Given]):
    inputs: Given
    time_ms: TimeMs | None = None
    rules_version: int | float | None = None


class OtherRules(Exception):
    def __init__(self, given: float, actual: int) -> None:
        super().__init__(f"is for rules version {given}, and the track runs version {actual}.")


def json_values(text: str) -> Iterator[object]:
    """However they are spread over lines. Text that is not JSON is a ValueError."""
    decoder, end = json.JSONDecoder(), 0
    while start := _NOT_SPACE.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        match value:
            case list(laps) | {"laps": list(laps)}:
                yield from laps
            case _:
                yield value


def read_lap(value: object, ruleset: Ruleset) -> PackedLap:
    """Raises `OtherRules`, or ValueError for a lap that is malformed."""
    lap: _Lap[GivenInputs] = msgspec.convert(value, _Lap[ruleset.inputs_type()])  # type: ignore[misc]
    if lap.rules_version is not None and lap.rules_version != ruleset.version:
        raise OtherRules(lap.rules_version, ruleset.version)
    ruleset.check_time(lap.time_ms)
    return ruleset.pack(lap.inputs), int(lap.time_ms) if lap.time_ms else None
