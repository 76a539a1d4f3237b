"""Puts a server through a fault under a crowd of players, and checks that nothing was lost."""

import time
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import httpx

from bench.drills import record
from bench.drills.crowd import DRIVERS, WAITING_LAP, Crowd, Reply
from bench.drills.faults import Fault
from bench.drills.ledger import Broken, require
from scripts.throwaway import Embedded, Stack

# The crowd is one address, and signs up many times as fast as a school.
SETTINGS: dict[str, Any] = {"RALLY_RATE_SCALE": "100"}
# Only a wrong result ends a drill. How long the right one took is a figure for the bench.
PATIENCE_S = 60
SHORTEST_FAULT_S = 0.5
HELD_FOR_S = 1.5  # long enough for a waiting request to ask SQL, and go on waiting
BEFORE_MIDNIGHT = timedelta(seconds=1)
# Shorter than the real one, so that days are also closed during the drills.
GRACE = timedelta(seconds=15)

_WRITES = ("lap", "sign-up")
_SERVED = {200, 201, 202, 409}  # The crowd takes no 409 but `board_closed`.


class Outcome(NamedTuple):
    recovery_s: float  # from the service's return until all was seen to be right
    slowest_reply_s: float  # of the requests made while it was unavailable


class Drill:
    def __init__(self, server: Embedded, crowd: Crowd) -> None:
        self.server, self.crowd = server, crowd

    def run(self, fault: Fault, *, across_midnight: bool = False) -> Outcome:
        """Raises `Broken` if the promise is not kept."""
        self.crowd.race()
        self._await_new_laps()
        ends_at = self._await_the_last_second() if across_midnight else 0
        first_race = self.crowd.races[0][0]
        recoveries_s = []
        with fault.during(self.server):
            struck_at = time.monotonic()
            time.sleep(max(SHORTEST_FAULT_S, ends_at - time.time()))
            self._until(lambda: self._check_meanwhile(fault, struck_at))
            if fault.meanwhile == "settled":
                recoveries_s.append(self.settle() - struck_at)
                self.crowd.race()
            if fault.holds_requests:
                time.sleep(HELD_FOR_S)
            ending_at = time.monotonic()
        back_at = time.monotonic()
        if across_midnight:
            self._until(lambda: require(self.crowd.races[0][0] > first_race, "no new day opens"))
        recoveries_s.append(self.settle() - back_at)
        if fault.holds_requests:
            waits = self.crowd.waits_for_verdicts
            spanned = any(sent < ending_at < told for sent, told in waits)
            require(spanned, "no waiting request was told its verdict after the fault")
        replies = [each for each in self._replies_since(struck_at) if each.asked_at < ending_at]
        return Outcome(max(recoveries_s), max(each.seconds for each in replies))

    def settle(self) -> float:
        """Waits until new laps are taken and all is right, and returns when that was."""
        self._await_new_laps()
        self._until(lambda: require(self.crowd.pause(), "a lap is still unanswered"))
        self._until(self.crowd.ledger.check)
        return time.monotonic()

    def _until(self, check: Callable[[], None]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                return check()
            except (Broken, httpx.TransportError, *record.UNAVAILABLE):
                if time.monotonic() > deadline:
                    raise
            finally:
                require(not self.crowd.problems, "; ".join(self.crowd.problems[:5]))
            time.sleep(0.1)

    def _await_new_laps(self) -> None:
        laps = self.crowd.ledger.laps
        wanted = len(laps) + DRIVERS
        self._until(lambda: require(len(laps) >= wanted, "no new laps are accepted"))

    def _replies_since(self, instant: float) -> list[Reply]:
        """A request that waits for a verdict is meant to outlast a fault, so it is left out."""
        replies = self.crowd.replies
        return [each for each in replies if each.asked_at > instant and each.kind != WAITING_LAP]

    def _check_meanwhile(self, fault: Fault, struck_at: float) -> None:
        replies = self._replies_since(struck_at)
        writes = [each for each in replies if each.kind in _WRITES]
        allowed: Set[int | None]
        if fault.meanwhile == "writes refused":
            replies, allowed = writes, {503}
        elif fault.meanwhile == "no answer":
            allowed = {None}
        else:
            allowed = _SERVED
            require({"lap", "ranking"} <= {each.kind for each in replies}, "players are waiting")
        wrong = [each for each in replies if each.status not in allowed]
        self.crowd.problems += [f"with {fault.name}: {each}" for each in wrong]
        require(writes, "no write is answered")

    def _await_the_last_second(self) -> float:
        """Brings midnight forward, and returns a Unix time just after it."""
        server, lead_s = self.server, 0.0
        services = [
            server.web,
            *([server.worker, server.beat] if isinstance(server, Stack) else []),
        ]
        while True:
            for service in services:
                service.kill()
            lead_s += 8
            midnight = datetime.now(UTC) + timedelta(seconds=lead_s)
            record.move_midnight(server, midnight, midnight + GRACE)
            for service in services:
                service.start(wait=False)
            for service in services:
                service.wait_until_ready()
            self._await_new_laps()
            # A busy machine may have taken until after midnight to start.
            if (left := midnight - BEFORE_MIDNIGHT - datetime.now(UTC)) > timedelta(0):
                time.sleep(left.total_seconds())
                return (midnight + BEFORE_MIDNIGHT).timestamp()


@contextmanager
def drilling(server: Embedded) -> Iterator[Drill]:
    """The server must have `SETTINGS`, and no other players."""
    crowd = Crowd(server)
    try:
        yield Drill(server, crowd)
    finally:
        crowd.leave()
