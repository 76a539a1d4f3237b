"""Simulated players, who keep racing and reading whatever happens to the server."""

import base64
import random
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import httpx
import msgspec

from bench.drills.ledger import COUNTRIES, Ledger, Sent
from leaderboard.driver.laps import drive
from leaderboard.replay.inputs import pack
from scripts.throwaway import Embedded
from trackgen.track import Track

DRIVERS = 4
LAPS_OF_A_PLAYER = 7
FORGED_SHARE = 0.1
PACE_S = 0.1
WAITING_LAP = "waiting lap"


class Reply(NamedTuple):
    kind: str
    status: int | None  # None if the connection failed
    asked_at: float
    seconds: float


class Crowd:
    """`problems` lists each reply that would be wrong during any fault."""

    def __init__(self, server: Embedded) -> None:
        # No connection is kept, so one that fails says something about the server as it is now.
        fresh = httpx.Limits(max_keepalive_connections=0)
        self.api = httpx.Client(base_url=f"{server.url}/api/v1/", timeout=60, limits=fresh)
        self.ledger = Ledger(server, self.api)
        self.replies: list[Reply] = []
        # When each lap that was told its verdict in the same request was sent, and told.
        self.waits_for_verdicts: list[tuple[float, float]] = []
        self.problems: list[str] = []
        self.races: list[tuple[str, Track]] = []
        self._told_verified: dict[str, set[int]] = defaultdict(set)
        self._racing, self._over = threading.Event(), threading.Event()
        self._at_the_wheel = [threading.Lock() for _ in range(DRIVERS)]
        self._follow_the_day()
        drive(self.races[0][1], seed=0, skill=0)  # Loads the compiled driver.
        steps = [self._follow_the_day, self._read_a_ranking, self._await_a_verdict]
        steps += [self._driver(wheel).__next__ for wheel in self._at_the_wheel]
        self._threads = [threading.Thread(target=self._repeat, args=(step,)) for step in steps]
        for thread in self._threads:
            thread.start()

    def race(self) -> None:
        self._racing.set()

    def pause(self) -> bool:
        """Starts no more laps. True once each that is on its way has been answered."""
        self._racing.clear()
        return not any(wheel.locked() for wheel in self._at_the_wheel)

    def leave(self) -> None:
        self._over.set()
        for thread in self._threads:
            thread.join()
        self.api.close()

    def _repeat(self, step: Callable[[], None]) -> None:
        try:
            while not self._over.wait(random.uniform(0, 2 * PACE_S)):
                step()
        except Exception as error:
            self.problems.append(f"a player gave up: {error!r}")

    def _ask(self, kind: str, path: str, body: object = None, token: str = "") -> tuple[int, Any]:
        """The status and JSON, or a status of 0 if the request is to be tried again."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        asked_at, reply = time.monotonic(), None
        try:
            reply = self.api.request("POST" if body else "GET", path, json=body, headers=headers)
        except httpx.TimeoutException:
            self.problems.append(f"{path} hung")
        except httpx.TransportError:
            pass
        status = reply.status_code if reply else None
        self.replies.append(Reply(kind, status, asked_at, time.monotonic() - asked_at))
        if reply is None or (status == 503 and "Retry-After" in reply.headers):
            return 0, None
        if reply.is_error and reply.json()["code"] != "board_closed":
            self.problems.append(f"{path} gave {reply.text}")
        return reply.status_code, reply.json()

    def _driver(self, wheel: threading.Lock) -> Iterator[None]:
        """One player after another, each getting faster, so that most laps move a ranking."""
        while True:
            newcomer = {"name": f"Bot {secrets.token_hex(6)}", "country": random.choice(COUNTRIES)}
            status, player = self._ask("sign-up", "players", newcomer | {"bot": True})
            yield
            for number in range(LAPS_OF_A_PLAYER if status == 201 else 0):
                while not self._send_a_lap(wheel, player, number):
                    yield
                yield

    def _send_a_lap(self, wheel: threading.Lock, player: Any, number: int) -> bool:
        with wheel:
            if not self._racing.is_set():
                return False
            board, track = self.races[number % len(self.races)]
            lap = drive(track, seed=random.getrandbits(60), skill=0.3 + number / 10)
            is_forged = random.random() < FORGED_SHARE
            time_ms = lap.time_ms - 5_000 * is_forged
            body: dict[str, object] = {"inputs": lap.inputs, "time_ms": time_ms}
            kind, path = "lap", f"boards/{board}/laps"
            if wheel is self._at_the_wheel[0]:  # This driver waits for each verdict.
                kind, path = WAITING_LAP, f"{path}?wait=30"
                body["inputs"] = base64.b64encode(pack(lap.inputs)).decode()
            asked_at = time.monotonic()
            while True:
                status, receipt = self._ask(kind, path, body, player["token"])
                if status or self._over.wait(PACE_S):
                    break
            if status in (200, 202):
                verdict = "rejected" if is_forged else "verified"
                who = (player["id"], player["country"])
                sent = Sent(int(receipt["id"]), board, *who, time_ms, verdict)
                self.ledger.laps.append(sent)
                self._check_verdict(sent, receipt["status"])
                if kind == WAITING_LAP and receipt["status"] == verdict:
                    self.waits_for_verdicts.append((asked_at, time.monotonic()))
            return True

    def _follow_the_day(self) -> None:
        status, day = self._ask("day", "days/today")
        if status == 200 and day["boards"] != [board for board, _ in self.races]:
            tracks = [self._ask("track", f"tracks/{board}") for board in day["boards"]]
            if all(status == 200 for status, _ in tracks):
                found = [msgspec.convert(track, Track) for _, track in tracks]
                self.races = list(zip(day["boards"], found, strict=True))

    def _read_a_ranking(self) -> None:
        board, _ = random.choice(self.races)
        at_least = len(self._told_verified[board])
        status, page = self._ask("ranking", f"boards/{board}/ranking")
        if status == 200 and page["total"] < at_least:
            self.problems.append(f"{board} showed {page['total']} of {at_least} ranked players")

    def _await_a_verdict(self) -> None:
        """Polls the newest lap."""
        for lap in self.ledger.laps[-1:]:
            said = "pending"
            while said == "pending" and not self._over.wait(PACE_S / 4):
                status, report = self._ask("verdict", f"laps/{lap.id}")
                said = report["status"] if status == 200 else said
            self._check_verdict(lap, said)

    def _check_verdict(self, lap: Sent, said: str) -> None:
        """Reads its player's standing the moment that a lap is called verified."""
        if said not in ("pending", lap.verdict):
            self.problems.append(f"{lap} was called {said}")
        if said == "verified":
            self._told_verified[lap.board].add(lap.player)
            status, best = self._ask("standing", f"boards/{lap.board}/standings/{lap.player}")
            if status == 200 and best["time_ms"] > lap.time_ms:
                self.problems.append(f"{lap} was called verified before it ranked")
