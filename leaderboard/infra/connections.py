"""Bounds the connections that stay open in this process."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from leaderboard.refusals import Refusal

RETRY_AFTER_S = 5


class ConnectionLimit:
    """Counts open connections by whose they are. Use it only on the event loop."""

    def __init__(self, code: str, what: str) -> None:
        self._code, self._what = code, what
        self._open = Counter[Hashable]()

    @contextmanager
    def counting(self, most: int, whose: Hashable = None) -> Iterator[None]:
        if self._open[whose] >= most:
            detail = f"Too many {self._what}: the limit is {most:,} at once."
            raise Refusal(self._code, detail, retry_after_s=RETRY_AFTER_S)
        self._open[whose] += 1
        try:
            yield
        finally:
            self._open[whose] -= 1
            if not self._open[whose]:
                del self._open[whose]
