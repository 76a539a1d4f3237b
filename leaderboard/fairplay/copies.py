"""On one track, a path belongs to the planner if a medal drives it, or else to its first lap."""

from collections.abc import Collection

from django.db.models import Q

from leaderboard import sql
from leaderboard.models import Lap, Medal
from leaderboard.rankings.writer import Seat

COPY = "copy"

_CONTESTED = sql.Batch(
    "path_hash bigint",
    """
    SELECT DISTINCT path_hash FROM given WHERE (
        (SELECT COUNT(*) FROM lap WHERE lap.path_hash = given.path_hash)
        + (SELECT COUNT(*) FROM medal WHERE medal.path_hash = given.path_hash)
    ) > 1
    """,
)


def settle(path_hashes: Collection[int]) -> list[Seat]:
    """Settles who owns these paths, and returns the seats to rerank. Call it while `writing()`.

    It looks only at what is stored, so the order in which workers finish does not matter.
    """
    contested = _CONTESTED.run([(path_hash,) for path_hash in set(path_hashes)])
    return [seat for (path_hash,) in contested for seat in _settle(path_hash)]


def _settle(path_hash: int) -> list[Seat]:
    laps = Lap.objects.filter(path_hash=path_hash)
    reserved = Medal.objects.filter(path_hash=path_hash).exists()
    owner = None if reserved else laps.order_by("id").values_list("player_id", flat=True)[0]
    owned = Q(player_id=owner)
    laps.filter(~owned, verdict="verified").update(verdict="rejected", reason=COPY)
    laps.filter(owned, reason=COPY).update(verdict="verified", reason="")
    # Padding a disqualified lap and sending it again does not undo the decision.
    decided = laps.filter(owned).exclude(disqualified_by=None)
    if action := decided.values_list("disqualified_by", flat=True).first():
        laps.filter(owned, disqualified_by=None).update(disqualified_by=action)
    return list(laps.values_list("board_id", "player_id").distinct())
