"""Bounded memory of one process."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

V = TypeVar("V")

REMEMBERED_TEXTS = 512
LONGEST_REMEMBERED_TEXT = 100


class Cache(Generic[V]):
    """Keeps what was used last, up to `size` entries or, given `weigh`, that much weight."""

    everywhere: list["Cache[Any]"] = []

    def __init__(self, size: int, weigh: Callable[[V], int] | None = None) -> None:
        self._entries: LRUCache[Hashable, V] = LRUCache(size, weigh)
        self._lock = threading.Lock()
        Cache.everywhere.append(self)

    def get(self, key: Hashable) -> V | None:
        with self._lock:
            return self._entries.get(key)

    def put(self, key: Hashable, value: V) -> V:
        with self._lock, suppress(ValueError):  # that it outweighs the whole cache
            self._entries[key] = value
        return value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


def remembering(parse: Callable[[str], V]) -> Callable[[str], V]:
    """For a pure function of a client's text. Callers share its results, and must not alter one."""
    remembered = lru_cache(REMEMBERED_TEXTS)(parse)
    return lambda text: remembered(text) if len(text) <= LONGEST_REMEMBERED_TEXT else parse(text)
