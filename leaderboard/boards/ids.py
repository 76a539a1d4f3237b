"""Reads the ids of days, tracks and boards, as people type them."""

import re
from datetime import date, datetime
from typing import NamedTuple

from dateutil.parser import parse

from leaderboard.infra.caches import remembering
from leaderboard.refusals import Refusal
from trackgen.spec import CIRCUIT_SEEDS, Spec, circuit_spec

RACES = (1, 2, 3)
# No look-alikes, no vowels to spell words with, and few letters that sound the same.
CODE_LETTERS = "CFHJKLMQRTWXY34679"

# Engines whose JSON has only floats, such as Godot, print a whole number as 7.0.
POINT_ZERO = r"(?:\.0+)?"

_NUMBER = re.compile(f"([0-9]{{1,19}}){POINT_ZERO}")
_DAILY = re.compile(r"(?P<day>.{1,40}?)[-_ /]*(?:race[-_ ]?(?P<race>[123])" + POINT_ZERO + "|set)")
_CIRCUIT = re.compile(
    r"circuit[-_ ]?(?P<seed>-?[0-9]{1,30})" + POINT_ZERO + "(?P<hills>[-_ ]?hills)?"
)
_ROOM = re.compile(r"room[-_ ](?P<code>.{1,40})")
_UNLIKE_DEFAULTS = (datetime.min, datetime.max.replace(month=3))  # noqa: DTZ901


class DailyId(NamedTuple):
    day: date | None  # None stands for today
    race: int | None  # None stands for the set


class RoomId(NamedTuple):
    code: str


def parse_date(text: str, usual_form: str = "YYYY-MM-DD") -> date | None:
    """The date that `text` spells, or None for `today`."""
    text = text.strip().lower()
    if text == "today":
        return None
    try:
        # Both orders of day and month must agree, and no part may come from a default.
        year_first = text[:4].isdigit()
        readings = {
            parse(text[:40], default=default, dayfirst=day_first and not year_first).date()
            for day_first in (False, True)
            for default in _UNLIKE_DEFAULTS
        }
    except (ValueError, ArithmeticError):
        readings = set()
    if len(readings) != 1 or not re.search("[0-9]{4}", text):
        problem = "could be more than one date" if readings else "is not a date"
        raise Refusal("bad_date", f"{text[:40]!r} {problem}. Write it as {usual_form}.")
    return readings.pop()


def _checked_seed(seed: int) -> int:
    if not 0 <= seed < CIRCUIT_SEEDS:
        raise Refusal("bad_seed", f"A circuit's seed is from 0 to {CIRCUIT_SEEDS - 1}.")
    return seed


def number_in(text: str, below: int = 2**63) -> int | None:
    """A row's id, if `text` is one. The databases hold 64 bits."""
    found = _NUMBER.fullmatch(text)
    return int(found[1]) if found and int(found[1]) < below else None


def room_code(text: str) -> str:
    """A room's code without the case, spaces and hyphens that people add."""
    return "".join(filter(str.isalnum, text)).upper()


def parse_track_id(text: str) -> DailyId | Spec:
    """A daily race, whose spec depends on its day, or the spec of a circuit."""
    text = text.strip().lower()
    if found := _CIRCUIT.fullmatch(text):
        return circuit_spec(_checked_seed(int(found["seed"])), hills=bool(found["hills"]))
    if (found := _DAILY.fullmatch(text)) and found["race"]:
        return DailyId(parse_date(found["day"]), int(found["race"]))
    if _ROOM.fullmatch(text):
        raise Refusal(
            "not_found",
            "That id is a room's, not a track's. Use the `track` from GET /api/v1/rooms/CODE.",
        )
    raise Refusal(
        "not_found",
        "No such track. An id looks like 2026-09-07-race1 (to race3), today-race1, "
        "circuit-12345 or circuit-12345-hills.",
    )


@remembering
def parse_board_id(text: str) -> DailyId | RoomId:
    text = text.strip().lower()
    if found := _ROOM.fullmatch(text):
        return RoomId(room_code(found["code"]))
    if found := _DAILY.fullmatch(text):
        return DailyId(parse_date(found["day"]), int(found["race"]) if found["race"] else None)
    raise Refusal(
        "not_found",
        "No such board. An id looks like 2026-09-07-race1 (to race3), 2026-09-07-set or room-CODE.",
    )
