"""The names of events and tracks. They become parts of ids, which must have one meaning each."""

import re

from leaderboard.boards.ids import parse_track_id
from leaderboard.events import values
from leaderboard.events.mistakes import BadValue
from leaderboard.refusals import Refusal
from trackgen.spec import Spec

_CIRCUIT = re.compile("circuit-?[0-9]+(-?hills)?")


def event_name(value: object) -> str:
    name = values.name(value)
    if name == "daily":
        raise BadValue("That is the daily race's name. Its vehicle and laps go under [daily].")
    if re.search("(^|-)([0-9]{4}-[0-9]{2}-[0-9]{2}|today)$", name):
        raise BadValue("A name cannot end in a date or `today`, as a board's id adds its round's.")
    return name


def track_name(value: object) -> str:
    """The name of a hand-made track."""
    name = values.name(value)
    if _CIRCUIT.fullmatch(name) or name.startswith("random-"):
        raise BadValue("Names like circuit-12345 and random-dirt are those of generated tracks.")
    if re.search("-[0-9a-f]{16}$", name):
        raise BadValue("A name cannot end in 16 hexadecimal digits, as a track's id adds them.")
    return name


def track_reference(value: object) -> str:
    """A track of an event, in its usual spelling."""
    name = values.name(value)
    if not _CIRCUIT.fullmatch(name):
        return name
    try:
        circuit = parse_track_id(name)
    except Refusal as refusal:
        raise BadValue(refusal.detail) from None
    assert isinstance(circuit, Spec)
    return circuit.id
