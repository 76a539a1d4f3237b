"""Inputs are public once their day is archived.

A room's never are: anyone can open another room on its seed, and would have the lap to alter.
"""

from datetime import date

import msgspec

from leaderboard.models import Day, Lap
from leaderboard.refusals import Refusal
from leaderboard.replay.inputs import Run, unpack


class LapInputs(msgspec.Struct):
    """As `rally verify` reads a lap. `time_ms` is the time sent."""

    inputs: list[Run]
    time_ms: int
    rules_version: int


def is_archived(day: date) -> bool:
    return Day.objects.filter(date=day, archived_at__isnull=False).exists()


def public_inputs(lap: Lap) -> LapInputs:
    day = lap.board.day_id
    if day is None:
        raise Refusal("inputs_private", "A room's inputs stay private: its track can be reused.")
    if not is_archived(day):
        raise Refusal("inputs_private", f"Inputs stay private until {day} is archived.")
    if not lap.inputs:
        raise Refusal("not_found", "This lap's inputs were erased when its player was deleted.")
    return LapInputs(unpack(bytes(lap.inputs)), lap.time_ms, lap.board.spec.rules_version)
