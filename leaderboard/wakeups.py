"""Tells this process's job runner that a lane has work. A sweep finds it even if this is lost."""

import threading

EVENTS = {"fast": threading.Event(), "slow": threading.Event()}


def wake(lane: str) -> None:
    EVENTS[lane].set()
