"""The names of events and tracks. They become parts of ids, which must have one meaning each."""

from contextlib import suppress

from leaderboard.boards import ids
from leaderboard.events import values
from leaderboard.events.mistakes import BadValue
from leaderboard.models.events import DAILY
from leaderboard.refusals import Refusal


def event_name(value: object) -> str:
    name = values.name(value)
    if name == DAILY:
        raise BadValue("That is the daily race's name. Its vehicle and laps go under [daily].")
    with suppress(Refusal):
        if ids.parse_board_id(f"event-{name}-set") == ids.RoundBoardId(name, None, None):
            return name
    raise BadValue("A name cannot end in a date, as a board's id adds that of its round.")


def track_name(value: object) -> str:
    """The name of a hand-made track."""
    name = values.name(value)
    if name.startswith("random-") or _circuit_id(name):
        raise BadValue("Names like circuit-12345 and random-dirt are those of generated tracks.")
    if ids.parse_track_id(f"track-{name}") != ids.ReusableTrackId(name, None):
        raise BadValue("A name cannot end in 16 hexadecimal digits, as a track's id adds them.")
    return name


def is_track_name(name: str) -> bool:
    with suppress(BadValue):
        return bool(track_name(name))
    return False


def track_reference(value: object) -> str:
    """A track of an event, in its usual spelling."""
    name = values.name(value)
    return _circuit_id(name) or name


def _circuit_id(name: str) -> str | None:
    try:
        circuit = ids.parse_circuit(name)
    except Refusal as refusal:
        raise BadValue(refusal.detail) from None
    return circuit.id if circuit else None
