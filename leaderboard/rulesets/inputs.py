"""A lap's inputs and time as clients send them. No ruleset allows more ticks or time than these."""

import binascii
import re
from typing import Annotated, Any, NamedTuple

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
Run = tuple[int, ...]  # ticks, and then each control
RUN_RULE = f"A run is [ticks from 1, steer from -{MAX_STEER} to {MAX_STEER}, buttons from 0 to 7]."

_TO_PLAIN_BASE64 = bytes.maketrans(b"-_", b"+/")


class OtherRuns(NamedTuple):
    """The JSON of inputs that are not the built-in physics'. Another ruleset may take them."""

    text: bytes
    fault: str  # what the built-in physics has against them


GivenInputs = Inputs | OtherRuns | list[Run]


def whole_between(least: int, most: int) -> Any:
    """A type like `Steer`, for bounds that are known only at run time."""
    whole = Annotated[float, Meta(ge=least, le=most, multiple_of=1)]
    return Annotated[int, Meta(ge=least, le=most)] | whole


def in_whole_numbers(fault: str) -> str:
    """Rewords msgspec's complaint about such a type."""
    fault = re.sub(r"`float` that's a multiple of 1\.0", "a whole number", fault)
    fault = re.sub(r"`(?:int|float)` ([<>]=) ([-+.0-9e]+)", _bound_in_words, fault)
    return re.sub(r"Expected `int \| float( \| null)?`", "Expected a whole number", fault)


def _bound_in_words(bound: re.Match[str]) -> str:
    return f"a whole number of at {'least' if bound[1] == '>=' else 'most'} {float(bound[2]):.0f}"


def from_base64(inputs: str) -> bytes:
    text = inputs.encode().translate(_TO_PLAIN_BASE64, b" \t\r\n=")
    try:
        return binascii.a2b_base64(text + b"=" * (-len(text) % 4), strict_mode=True)
    except binascii.Error:
        raise ValueError("`inputs` must be a list of runs, or their packing in base64.") from None


def check_run_count(count: int, max_ticks: int) -> None:
    if not 0 < count <= max_ticks:
        raise ValueError(f"The packed inputs have {count} runs, and a lap has 1 to {max_ticks}.")


def check_tick_count(total: float, max_ticks: int) -> None:
    if total > max_ticks:
        raise ValueError(f"The inputs last {total:.0f} ticks, and a lap has at most {max_ticks}.")
