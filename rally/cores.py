"""Gives each web process a core of its own, when there is exactly one for each.

Its threads take turns at the GIL anyway, and turns that hop between cores cost more CPU.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

_held: list[FileLock] = []  # for life, so a process's replacement finds its core free


def keep_to_one(processes: int, folder: Path) -> None:
    """Call it before starting threads. A lock in `folder` marks each core that is taken."""
    if sys.platform != "linux" or len(cores := os.sched_getaffinity(0)) != processes:
        return
    for core in sorted(cores):
        lock = FileLock(folder / f"core-{core}")
        with suppress(Timeout, PermissionError):  # Some sandboxes let no process choose.
            lock.acquire(blocking=False)
            _held.append(lock)
            os.sched_setaffinity(0, {core})
            return
