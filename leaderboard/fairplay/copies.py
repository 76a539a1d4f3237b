"""On one track, a path belongs to the planner if a medal drives it, or else to its first lap.

Call these functions under `rankings_lock()`. The order in which workers finish does not matter,
and a lap costs the same however many have driven its path before.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Q
from msgspec.structs import replace

from leaderboard.infra import sql
from leaderboard.models import Board, Lap, Medal
from leaderboard.rankings.writer import BoardPlayer
from leaderboard.rulesets.verdicts import Verdict

COPY = "copy"

# With `=`, a planner that has seen one path repeated would search all laps in order of id.
_PATH_IN_ORDER = """
    FROM lap WHERE lap.path_hash BETWEEN given.path_hash AND given.path_hash
    ORDER BY lap.path_hash, lap.id LIMIT 1
"""
_IS_RESERVED = "(SELECT 1 FROM medal WHERE medal.path_hash = given.path_hash LIMIT 1) IS NOT NULL"

# For each path that a medal or a second lap also drives: whether a medal does, and its first lap.
_CONTESTED = sql.Batch(
    "path_hash bigint",
    f"""
    SELECT path_hash, {_IS_RESERVED}, (SELECT id {_PATH_IN_ORDER}) FROM given
    WHERE (SELECT id {_PATH_IN_ORDER} OFFSET 1) IS NOT NULL OR {_IS_RESERVED}
    """,
)

_CHANGE = sql.Batch(
    "id bigint, verdict text, reason text, action_id bigint",
    """
    UPDATE lap SET verdict = given.verdict, reason = given.reason,
        disqualified_by_id = given.action_id
    FROM given WHERE lap.id = given.id
    """,
)


class _Lap(NamedTuple):
    id: int
    path_hash: int
    board_id: int
    player_id: int
    verdict: str
    reason: str
    disqualified_by: int | None


class Settlement(NamedTuple):
    barred: set[int]  # those of the new laps that do not rank
    board_players: list[BoardPlayer]  # to rerank, because an older lap has changed


def as_compared(verdict: Verdict, board: Board, player_id: int) -> Verdict:
    """Where honest laps may coincide, each player's paths are told apart from all others'."""
    if board.copy_checks or verdict.path_hash is None:
        return verdict
    return replace(verdict, path_hash=verdict.path_hash ^ player_id)


def settle(new_paths: Mapping[int, int]) -> Settlement:
    """Settles laps that have just been verified, given the path of each by its id."""
    contested = _CONTESTED.run([(path,) for path in set(new_paths.values())])
    if not contested:
        return Settlement(set(), [])
    firsts = {path: None if is_reserved else first for path, is_reserved, first in contested}
    # Older laps of a path are already settled, unless a new lap was received before them all.
    overtaken = [path for path, first in firsts.items() if first in new_paths]
    lap_ids = {pk for pk, path in new_paths.items() if path in firsts}
    lap_ids.update(filter(None, firsts.values()))
    changed = _give_to_owners(Q(pk__in=lap_ids) | Q(path_hash__in=overtaken), firsts)
    return Settlement(
        {lap.id for lap in changed if lap.id in new_paths},
        [(lap.board_id, lap.player_id) for lap in changed if lap.id not in new_paths],
    )


def reserve(medals: Collection[Medal]) -> list[BoardPlayer]:
    """Rejects the laps that drive these new medals' paths, and returns whom to rerank."""
    # A path that another room's medal has reserved has no lap left to reject.
    stored = Medal.objects.exclude(pk__in=[medal.pk for medal in medals])
    paths = {medal.path_hash for medal in medals}
    fresh = [path for path in paths if not stored.filter(path_hash=path).exists()]
    changed = _give_to_owners(Q(path_hash__in=fresh), dict.fromkeys(fresh))
    return [(lap.board_id, lap.player_id) for lap in changed]


def _give_to_owners(which: Q, firsts: Mapping[int, int | None]) -> list[_Lap]:
    """Returns the laps that it changed. `firsts` has each path's first lap, or None for a medal."""
    laps = [_Lap(*row) for row in Lap.objects.filter(which).values_list(*_Lap._fields)]
    owners = {lap.path_hash: lap.player_id for lap in laps if lap.id == firsts[lap.path_hash]}
    # Padding a disqualified lap and sending it again does not undo the decision.
    decisions = {
        lap.path_hash: lap.disqualified_by
        for lap in laps
        if lap.disqualified_by and lap.player_id == owners.get(lap.path_hash)
    }
    changed, rows = [], []
    for lap in laps:
        is_owned = lap.player_id == owners.get(lap.path_hash)
        verdict, reason = lap.verdict, lap.reason
        # A lap that was disqualified while pending has a path already, and awaits its own verdict.
        if verdict == "verified" or reason == COPY:
            verdict, reason = ("verified", "") if is_owned else ("rejected", COPY)
        action = lap.disqualified_by or (decisions.get(lap.path_hash) if is_owned else None)
        if (verdict, action) != (lap.verdict, lap.disqualified_by):
            changed.append(lap)
            rows.append((lap.id, verdict, reason, action))
    _CHANGE.run(rows)
    return changed
