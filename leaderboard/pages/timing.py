"""How a page says who timed its laps. Without a sentence from here, it says they were replayed."""

from collections.abc import Iterable

ALL_TRUSTED = "The game\N{RIGHT SINGLE QUOTATION MARK}s server timed these laps."
SOME_TRUSTED = (
    "Where it says so, the game\N{RIGHT SINGLE QUOTATION MARK}s server timed the laps. "
    "Rally checked the others itself."
)


def timing_of(marks: Iterable[object]) -> str:
    """Each mark is the `timed_by` of something that the page shows."""
    kinds = {bool(mark) for mark in marks}
    return SOME_TRUSTED if len(kinds) > 1 else ALL_TRUSTED if True in kinds else ""
