"""Lets concurrent requests share one call, and so one round trip or one commit."""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

CROWD = 5  # So many requests in line at once mean that more are on their way.


class _Turn(Generic[T, R]):
    __slots__ = ("item", "outcome", "wait")
    outcome: R | BaseException  # unset until the item has been handled

    def __init__(self, item: T) -> None:
        self.item = item
        self.wait = threading.Lock()
        self.wait.acquire()


class Shared(Generic[T, R]):
    """Calls `handle` with every item that arrived during the call before.

    A request that comes alone runs at once. No thread is set aside: the first in line does the
    work for all. An exception, raised or in the results, is raised in each request it concerns.

    `gather_s` is for a costly call. The one after a crowd waits up to that long for as many again.
    """

    def __init__(
        self, handle: Callable[[list[T]], Sequence[R | Exception]], gather_s: float = 0
    ) -> None:
        self._handle = handle
        self._gather_s = gather_s
        self._crowd = 0  # the length of the line as the last call ended
        self._gathered = threading.Event()
        self._line: list[_Turn[T, R]] = []
        self._lock = threading.Lock()

    def __call__(self, item: T) -> R:
        turn: _Turn[T, R] = _Turn(item)
        with self._lock:
            self._line.append(turn)
            is_first = len(self._line) == 1
            if len(self._line) == self._crowd:
                self._gathered.set()
        if not is_first:
            turn.wait.acquire()
        if not hasattr(turn, "outcome"):
            self._lead()
        if isinstance(turn.outcome, BaseException):
            raise turn.outcome
        return turn.outcome

    def _lead(self) -> None:
        if self._crowd >= CROWD:
            self._gathered.wait(self._gather_s)
        group = self._line[:]
        outcomes: Sequence[R | BaseException]
        try:
            outcomes = self._handle([turn.item for turn in group])
        except BaseException as error:
            outcomes = [error] * len(group)
        with self._lock:
            if self._gather_s:
                self._crowd = len(self._line)
                self._gathered.clear()
            del self._line[: len(group)]
            next_leader = self._line[:1]
        for turn, outcome in zip(group, outcomes, strict=True):
            turn.outcome = outcome
        for turn in group[1:] + next_leader:
            turn.wait.release()
