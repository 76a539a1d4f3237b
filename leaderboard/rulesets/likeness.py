"""How closely one lap follows another, and how close is too close."""

from typing import NamedTuple

LINE_SHARE = 0.45
INPUT_SHARE = 0.8
# From this share of the line or of the inputs, a lap is another's beyond doubt.
CERTAIN_SHARE = 0.9


class Likeness(NamedTuple):
    """The shares, from 0 to 1, of a lap's line and of its inputs that match another's."""

    line: float
    inputs: float
    certainty: float  # the larger, leaving out any that two honest laps could have in common

    @property
    def degree(self) -> float:
        """From 1 up, the lap is a near copy."""
        return max(self.line / LINE_SHARE, self.inputs / INPUT_SHARE)

    @property
    def is_certain(self) -> bool:
        return self.certainty >= CERTAIN_SHARE
