"""A queue of changed boards for each job that follows them, so an idle job reads no board.

A job's field in a board is null while the job has seen all of it, and otherwise orders the queue.
"""

from django.db.models import Case, F, When

from leaderboard.models import Board
from leaderboard.models.boards import ANNOUNCING, SCREENING, TOP_SCAN

# Rooms have no leaders to announce, and would pile up until a server had its first webhook.
_FOLLOWED = {TOP_SCAN: "kind <> 'set'", SCREENING: "kind <> 'set'", ANNOUNCING: "kind = 'race'"}

# For the writer's UPDATE. A board that is already queued keeps its place.
MARK_CHANGED = ", ".join(
    f"{due} = CASE WHEN {which} THEN COALESCE({due}, clock) END" for due, which in _FOLLOWED.items()
)


def changed_boards(due: str, most: int) -> list[Board]:
    """The boards that have waited longest for the job whose field is `due`."""
    return list(Board.objects.filter((f"{due}__isnull", False)).order_by(due)[:most])


def mark_seen(due: str, board: Board, *, wholly: bool = True) -> None:
    """Takes the board off the queue or, if it has changed since it was read, to the end of it."""
    unchanged = When(revision=board.revision, planned_at=board.planned_at, then=None)
    place = Case(unchanged, default=F("revision")) if wholly else F("revision")
    Board.objects.filter(pk=board.pk).update(**{due: place})
