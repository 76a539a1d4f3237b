"""The job that disqualifies the laps that `fairplay.near_copies` has found to be certain copies."""

from datetime import datetime
from typing import Any

from leaderboard.fairplay import cases
from leaderboard.models import Action, CertainCopy, Flag, Lap
from leaderboard.models.moderation import SYSTEM
from leaderboard.moderation.actions import moderate
from leaderboard.rankings import writer

REMOVED_PER_STEP = 5


def remove_certain_copies(now: datetime) -> bool:
    """It holds the rankings lock, so it runs in the fast lane, a few laps between verdicts."""
    waiting = list(CertainCopy.objects.order_by("pk")[:REMOVED_PER_STEP])
    for copy in waiting:
        with writer.rankings_lock(), cases.cases_lock():
            lap = Lap.objects.select_related("player").get(pk=copy.pk)
            if _is_undecided(lap):
                _flag(lap, copy.evidence, now)
                moderate(Action.Kind.DISQUALIFY, lap, _reason(lap, copy.evidence), SYSTEM, now)
            copy.delete()
    return len(waiting) == REMOVED_PER_STEP


def _is_undecided(lap: Lap) -> bool:
    """A decision about a path stands, so a lap that was restored or cleared is left alone."""
    decided = lap.player.actions.filter(lap__path_hash=lap.path_hash)
    return lap.status == "verified" and not lap.player.deleted_at and not decided.exists()


def _flag(lap: Lap, evidence: dict[str, Any], now: datetime) -> None:
    """The flag shows a moderator the two laps together. The disqualification closes it."""
    case = cases.case_of_lap(lap)
    case.examined = True  # or a restored lap would be flagged again
    case.save(update_fields=["examined"])
    if not case.flags.filter(kind=Flag.Kind.NEAR_COPY).exists():
        case.flags.create(kind=Flag.Kind.NEAR_COPY, evidence=evidence, created_at=now)


def _reason(lap: Lap, evidence: dict[str, Any]) -> str:
    if "medal" in evidence:
        source = f"the {evidence['medal']} medal's ghost"
    elif original := lap.board.laps.filter(pk=evidence["lap"]).first():
        source = f"lap {original.public_id}, which another player sent earlier"
    else:  # Its id would lead to that room's code.
        source = "a lap that another player sent earlier, on another board"
    return (
        f"An automatic check found that this lap copies {source}. The two share "
        f"{evidence['line']:.0%} of their line and {evidence['inputs']:.0%} of their inputs."
    )
