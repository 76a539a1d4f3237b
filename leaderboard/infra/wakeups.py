"""Tells this process's job runner that a lane has work. A sweep finds it even if this is lost."""

import threading

LANES = ("fast", "modules", "slow")
EVENTS = {lane: threading.Event() for lane in LANES}


def wake(lane: str) -> None:
    EVENTS[lane].set()
