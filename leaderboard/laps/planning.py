"""Gives each board its medals, in the slow lane."""

from datetime import datetime

from leaderboard.fairplay import copies
from leaderboard.models import Board, Medal
from leaderboard.rankings import writer
from leaderboard.replay.inputs import pack
from trackgen.generate import generate


def plan_next_board(now: datetime) -> bool:
    """Plans one board: an open day's before a room's, and those before any that has closed."""
    unplanned = Board.objects.filter(planned_at=None, track_spec__isnull=False)
    still_open = unplanned.filter(closes_at__gt=now).order_by("closes_at", "id")
    board = (
        still_open.exclude(day=None).first()
        or still_open.first()
        or unplanned.order_by("-closes_at").first()
    )
    if board:
        plan_board(board, now)
    return board is not None


def plan_board(board: Board, now: datetime) -> None:
    # Imported late, because the stack's web processes load this module and must not load numba.
    from leaderboard.driver.medals import plan
    from leaderboard.replay.compiled import judge

    track = generate(board.spec)
    medals = []
    for kind, lap in plan(track).items():
        inputs = pack(lap.inputs)
        (verdict,) = judge(track, [(inputs, lap.time_ms)])
        if verdict.reason or verdict.path_hash is None:
            raise RuntimeError(f"The {kind} lap of {board} does not count: {verdict.reason}")
        medals.append(
            Medal(
                board=board,
                kind=kind,
                time_ms=lap.time_ms,
                inputs=inputs,
                path_hash=verdict.path_hash,
            )
        )
    with writer.writing():
        if Board.objects.filter(pk=board.pk, planned_at=None).update(planned_at=now):
            Medal.objects.bulk_create(medals)
            writer.rerank(copies.settle([medal.path_hash for medal in medals]), now)
