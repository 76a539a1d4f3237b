"""A lap's inputs and time as clients send them. These are the widest bounds of any ruleset."""

from typing import Annotated

from msgspec import Meta

from trackgen.course import TICKS_PER_SECOND, TUNED_TICKS

MAX_TICKS = TUNED_TICKS
MAX_TIME_MS = MAX_TICKS * 1000 // TICKS_PER_SECOND
MAX_STEER = 8

# Some engines' JSON has only floats, so 8.0 decodes too, and stays a float: take `int()` of it.
Ticks = (
    Annotated[int, Meta(ge=1, le=MAX_TICKS)]
    | Annotated[float, Meta(ge=1, le=MAX_TICKS, multiple_of=1)]
)
Steer = (
    Annotated[int, Meta(ge=-MAX_STEER, le=MAX_STEER)]
    | Annotated[float, Meta(ge=-MAX_STEER, le=MAX_STEER, multiple_of=1)]
)
Buttons = Annotated[int, Meta(ge=0, le=7)] | Annotated[float, Meta(ge=0, le=7, multiple_of=1)]
TimeMs = (
    Annotated[int, Meta(ge=1, le=MAX_TIME_MS)]
    | Annotated[float, Meta(ge=1, le=MAX_TIME_MS, multiple_of=1)]
)
Runs = Annotated[list[tuple[Ticks, Steer, Buttons]], Meta(min_length=1, max_length=MAX_TICKS)]
Inputs = Runs | str  # as a client sends them: the text is the base64 of their packing
Run = tuple[int, int, int]
RUN_RULE = f"A run is [ticks from 1, steer from -{MAX_STEER} to {MAX_STEER}, buttons from 0 to 7]."
