"""Reads the ids of days, rounds, tracks and boards, as people type them."""

import re
import unicodedata
from datetime import date, datetime
from typing import NamedTuple

from dateutil.parser import parse

from leaderboard.infra.caches import remembering
from leaderboard.models.events import DAILY
from leaderboard.refusals import Refusal
from trackgen.spec import CIRCUIT_SEEDS, Spec, circuit_spec

# No look-alikes, no vowels to spell words with, and few letters that sound the same.
CODE_LETTERS = "CFHJKLMQRTWXY34679"

# Engines whose JSON has only floats, such as Godot, print a whole number as 7.0.
POINT_ZERO = r"(?:\.0+)?"

NAME = re.compile("[a-z0-9-]{1,40}")  # of an event, a track or a vehicle

_NUMBER = re.compile(f"([0-9]{{1,19}}){POINT_ZERO}")
_DAILY = re.compile(r"(?P<day>.{1,40}?)[-_ /]*(?:race[-_ ]?(?P<race>[123])" + POINT_ZERO + "|set)")
_CIRCUIT = re.compile(
    r"circuit[-_ ]?(?P<seed>-?[0-9]{1,30})" + POINT_ZERO + "(?P<hills>[-_ ]?hills)?"
)
_EVENT = re.compile(
    r"event-(?P<slug>[a-z0-9-]{1,40}?)(?:-(?P<day>[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}))?"
    r"-(?:race-?(?P<race>[1-9][0-9]?)" + POINT_ZERO + "|set)"
)
_REUSABLE = re.compile(r"track-(?P<name>[a-z0-9-]{1,40}?)(?:-(?P<digest>[0-9a-f]{16}))?")
_ROOM = re.compile(r"room[-_ ](?P<code>.{1,40})")
_DATE_IN_ID = "YYYY-MM-DD. An event's board starts with event-, as in event-winter-cup-race1"
_UNLIKE_DEFAULTS = (datetime.min, datetime.max.replace(month=3))  # noqa: DTZ901


class RoundBoardId(NamedTuple):
    event: str
    day: date | None  # None stands for the event's permanent round, or else its latest
    race: int | None  # None stands for the set


class ReusableTrackId(NamedTuple):
    """Without a digest, it names the layout that is published now, with the stock truck."""

    name: str
    digest: str | None

    def __str__(self) -> str:
        return "-".join(filter(None, ("track", *self)))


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


def parse_circuit(text: str) -> Spec | None:
    found = _CIRCUIT.fullmatch(text.strip().lower())
    if not found:
        return None
    return circuit_spec(_checked_seed(int(found["seed"])), hills=bool(found["hills"]))


def fold(text: str) -> str:
    """A key or a name without its letter case, and with hyphens between its words."""
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", text).strip().lower())


def parse_slug(text: str) -> str:
    slug = fold(text)
    if not NAME.fullmatch(slug):
        raise no_such_event()
    return slug


def no_such_event() -> Refusal:
    return Refusal("not_found", "No event has that name.")


def _round_board_id(text: str) -> RoundBoardId | None:
    found = _EVENT.fullmatch(fold(text)) or _DAILY.fullmatch(text)
    if not found:
        return None
    day = parse_date(found["day"], _DATE_IN_ID) if found["day"] else None
    race = int(found["race"]) if found["race"] else None
    return RoundBoardId(found.groupdict().get("slug", DAILY), day, race)


def parse_track_id(text: str) -> RoundBoardId | ReusableTrackId | Spec:
    """Only a circuit's id is all that is needed to make its track."""
    text = text.strip().lower()
    if circuit := parse_circuit(text):
        return circuit
    if found := _REUSABLE.fullmatch(fold(text)):
        return ReusableTrackId(found["name"], found["digest"])
    if not text.endswith("set") and (race := _round_board_id(text)):
        return race
    if _ROOM.fullmatch(text):
        raise Refusal(
            "not_found",
            "That id is a room's, not a track's. Use the `track` from GET /api/v1/rooms/CODE.",
        )
    raise Refusal(
        "not_found",
        "No such track. An id looks like 2026-09-07-race1 (to race3), today-race1, "
        "circuit-12345, circuit-12345-hills, track-NAME for a published track, or the `track` "
        "of a board.",
    )


@remembering
def parse_board_id(text: str) -> RoundBoardId | RoomId:
    text = text.strip().lower()
    if found := _ROOM.fullmatch(text):
        return RoomId(room_code(found["code"]))
    if board_id := _round_board_id(text):
        return board_id
    raise Refusal(
        "not_found",
        "No such board. An id looks like 2026-09-07-race1 (to race3), 2026-09-07-set, "
        "event-SLUG-2026-09-07-race1 or room-CODE.",
    )
