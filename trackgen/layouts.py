"""The limits on hand-made layouts, and the error that refuses one."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from trackgen.course import MAX_GATES

MIN_CELLS, MAX_CELLS = 6, 200
MAX_CELLS_ACROSS = 50
MAX_EXTRA_CHECKPOINTS = MAX_GATES - 2  # besides the line and the checkpoint at half way

# Lengths are circuit units.
MIN_POINTS, MAX_POINTS = 3, 200
MIN_POINT_GAP = 1
MIN_LENGTH, MAX_LENGTH = 200, 7_500
MIN_HALF_WIDTH, MAX_HALF_WIDTH = 6, 30
MAX_HEIGHT = 500
MAX_COORDINATE = 1_000_000

T = TypeVar("T")
LayoutKey = Literal["cells", "surfaces", "checkpoints", "points", "half_width"]


class BadLayout(ValueError):
    """A layout that cannot be raced. The fault is in its `key`, at `index` if that is a list."""

    def __init__(self, message: str, key: LayoutKey, index: int | None = None) -> None:
        super().__init__(message)
        self.key, self.index = key, index


def without_closing_repeat(loop: Sequence[T]) -> Sequence[T]:
    """A loop closes by itself, but people often end one with its first entry again."""
    return loop[:-1] if len(loop) > 1 and loop[0] == loop[-1] else loop


def entry_name(loop: Sequence[Sequence[float]], index: int) -> str:
    """A cell or point as a message names it, such as `[3, 0] (index 3)`."""
    numbers = ", ".join(str(number).removesuffix(".0") for number in loop[index])
    return f"[{numbers}] (index {index})"
