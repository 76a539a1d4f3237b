"""Tells this process's job runner that a lane has work. A sweep finds it even if this is lost."""

import threading
import time

LANES = ("fast", "slow")
EVENTS = {lane: threading.Event() for lane in LANES}
ALERT_UNTIL = dict.fromkeys(LANES, 0.0)


def wake(lane: str, alert_s: float = 0) -> None:
    """With `alert_s`, the lane keeps looking for work that long without being told."""
    if alert_s:
        ALERT_UNTIL[lane] = time.monotonic() + alert_s
    EVENTS[lane].set()
