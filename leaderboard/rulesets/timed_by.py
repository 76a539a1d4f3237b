"""The field with which a reply says that the game's server timed its laps."""

from typing import Literal

from msgspec import UNSET, UnsetType

TimedBy = Literal["game_server"] | UnsetType


def timed_by(is_trusted: bool) -> TimedBy:
    """A reply about replayed laps leaves the field out."""
    return "game_server" if is_trusted else UNSET
