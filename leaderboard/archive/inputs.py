"""Inputs are public once their day is archived.

A room's never are: anyone can open another room on its seed, and would have the lap to alter.
"""

from datetime import datetime

import msgspec

from leaderboard.models import Lap
from leaderboard.refusals import Refusal
from leaderboard.replay.inputs import Run, unpack


class LapInputs(msgspec.Struct):
    """As `rally verify` reads a lap. `time_ms` is the time sent."""

    inputs: list[Run]
    time_ms: int
    rules_version: int


def public_inputs(lap: Lap, now: datetime) -> LapInputs:
    day = lap.board.day
    if day is None:
        raise Refusal("inputs_private", "A room's inputs stay private: its track can be reused.")
    if not day.is_archived(now):
        raise Refusal("inputs_private", f"Inputs stay private until {day} is archived.")
    if not lap.inputs:
        raise Refusal("not_found", "This lap's inputs were erased when its player was deleted.")
    return LapInputs(unpack(bytes(lap.inputs)), lap.time_ms, lap.board.spec.rules_version)
