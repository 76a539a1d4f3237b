"""What players were told, and the check of a server against it.

Rankings are worked out here from the laps as they were sent, with none of Rally's code or data.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import httpx

from bench.drills.record import query
from scripts.throwaway import Embedded

COUNTRIES = ("KE", "SE")
RACES = 3

Row = tuple[int, int, int]  # a time, a lap and a player, which is also their order


class Broken(AssertionError):
    """Rally has not kept its promise, or not yet."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Broken(problem)


@dataclass(frozen=True)
class Sent:
    """An acknowledged lap, with the verdict that it deserves."""

    id: int
    board: str
    player: int
    country: str
    time_ms: int
    verdict: str


class Ledger:
    def __init__(self, server: Embedded, api: httpx.Client) -> None:
        self.server, self.api = server, api
        self.laps: list[Sent] = []
        self._judged_at: dict[int, object] = {}

    def check(self) -> None:
        """Raises `Broken` unless all is settled and right. No lap may be on its way."""
        self._check_laps()
        for board in sorted({name for lap in self.laps for name in (lap.board, _set_of(lap))}):
            for country in ("", COUNTRIES[0]):
                served, right = self._served(board, country), self._ranking(board, country)
                if served != right:
                    differences = sorted({*served} ^ {*right})[:5]
                    raise Broken(f"the ranking of {board} {country} is wrong at {differences}")

    def _check_laps(self) -> None:
        statement = """
            SELECT id, player_id, time_ms, verdict, judged_at FROM lap
            WHERE board_id NOT IN (SELECT board_id FROM room)
        """  # The drills of heats check the laps of their own rooms.
        stored = {row[0]: row[1:] for row in query(self.server, statement)}
        for lap in self.laps:
            if lap.id not in stored:
                raise Broken(f"{lap} is lost")
            *found, judged_at = stored.pop(lap.id)
            if found != [lap.player, lap.time_ms, lap.verdict]:
                raise Broken(f"{lap} is stored as {found}")
            if self._judged_at.setdefault(lap.id, judged_at) != judged_at:
                raise Broken(f"{lap} was judged twice")
        # Players resend until they are answered, so any other row is a lap stored twice.
        if stored:
            raise Broken(f"nobody was told of laps {sorted(stored)[:5]}")

    def _ranking(self, board: str, country: str) -> list[Row]:
        bests: dict[int, dict[str, tuple[int, int]]] = defaultdict(dict)
        for lap in self.laps:
            counts = lap.verdict == "verified" and country in ("", lap.country)
            if counts and board in (lap.board, _set_of(lap)):
                mine, entry = bests[lap.player], (lap.time_ms, lap.id)
                mine[lap.board] = min(entry, mine.get(lap.board, entry))
        return sorted(
            (sum(ms for ms, _ in mine.values()), max(lap for _, lap in mine.values()), player)
            for player, mine in bests.items()
            if len(mine) == (RACES if board.endswith("set") else 1)
        )

    def _served(self, board: str, country: str) -> list[Row]:
        standings: list[Any] = []
        cursor: str | None = ""
        while cursor is not None:
            asked = {"limit": "200", "country": country, "cursor": cursor}
            reply = self.api.get(f"boards/{board}/ranking", params=asked)
            if reply.status_code != 200:
                raise Broken(f"the ranking of {board} gives {reply.text}")
            page = reply.json()
            standings += page["standings"]
            cursor = page["next"] if page["standings"] else None
        if [row["rank"] for row in standings] != list(range(1, page["total"] + 1)):
            raise Broken(f"the ranks of {board} do not run from 1 to its total")
        return [(row["time_ms"], int(row["lap"]), row["player"]["id"]) for row in standings]


def _set_of(lap: Sent) -> str:
    return lap.board.rpartition("-")[0] + "-set"
