"""Gives each board its medals, in the slow lane."""

import random
from datetime import datetime, timedelta

from cachetools import LRUCache
from django.db.models import F, Q, QuerySet
from django.db.models.functions import NullIf

from leaderboard.fairplay import copies
from leaderboard.infra import sql
from leaderboard.models import Board, Medal, ReferenceMedal
from leaderboard.models.events import DAILY
from leaderboard.rankings import writer

RETRY_AFTER = timedelta(minutes=10)
BOARDS_TO_CHOOSE_FROM = 16

# When to try again each board whose planning failed, by its nonce. Only the slow lane uses it.
_failed: LRUCache[str, datetime] = LRUCache(1024)


def plan_next_board(now: datetime) -> bool:
    """Plans one board. If that fails, it lets the others go first for a while."""
    board = _next_board(now)
    if board is None:
        return False
    try:
        plan_board(board, now)
    except Exception as error:
        if not sql.is_unavailable(error):
            _failed[board.nonce] = now + RETRY_AFTER
        raise
    return True


def awaiting_medals(now: datetime) -> QuerySet[Board]:
    """A board that closed before anyone raced on it gets none."""
    unplanned = Board.objects.filter(planned_at=None, track_spec__isnull=False)
    return unplanned.filter(Q(closes_at__gt=now) | Q(revision__gt=0))


def _next_board(now: datetime) -> Board | None:
    """Today's races, then rooms, whose players are waiting, other open races, and closed boards."""
    backing_off = [nonce for nonce, retry_at in _failed.items() if now < retry_at]
    unplanned = awaiting_medals(now).exclude(nonce__in=backing_off)
    if not unplanned.exists():
        return None
    still_open = unplanned.filter(closes_at__gt=now).order_by("closes_at", "id")
    if board := still_open.filter(round__event=DAILY).first():
        return board
    for urgent in (Q(kind=Board.Kind.ROOM), Q(revision__gt=0), Q()):
        if boards := list(still_open.filter(urgent)[:BOARDS_TO_CHOOSE_FROM]):
            return random.choice(boards)  # so that several workers seldom plan the same one
    return unplanned.order_by("-closes_at").first()


def plan_board(board: Board, now: datetime) -> None:
    medals = _reference_medals(board) or _medals_of_the_same_track(board) or _planned_medals(board)
    with writer.rankings_lock():
        # Laps that came first are screened again, now against the medals.
        unplanned = Board.objects.filter(pk=board.pk, planned_at=None)
        if unplanned.update(planned_at=now, screening_due=NullIf(F("revision"), 0)):
            Medal.objects.bulk_create(medals)
            writer.rerank(copies.reserve(medals), now)


def _reference_medals(board: Board) -> list[Medal]:
    given = ReferenceMedal.objects.filter(track_id=board.track_id).order_by("time_ms")
    return [_medal(board, each.kind, bytes(each.inputs), each.time_ms) for each in given]


def _medals_of_the_same_track(board: Board) -> list[Medal]:
    """A track always gets the same medals, so one that is raced again is not planned again."""
    planned = Board.objects.filter(track_id=board.track_id, planned_at__isnull=False)
    theirs = Medal.objects.filter(board__in=planned.values("pk")[:1]).order_by("time_ms")
    fields = theirs.values("kind", "time_ms", "inputs", "path_hash")
    return [Medal(board=board, **each) for each in fields]


def _planned_medals(board: Board) -> list[Medal]:
    pack, laps = board.ruleset.pack, board.ruleset.plan_medals()
    return [_medal(board, kind, pack(lap.inputs), lap.time_ms) for kind, lap in laps.items()]


def _medal(board: Board, kind: str, inputs: bytes, time_ms: int) -> Medal:
    (verdict,) = board.ruleset.judge([(inputs, time_ms)])
    if verdict.reason or verdict.path_hash is None:
        raise RuntimeError(f"The {kind} lap of {board} does not count: {verdict.reason}")
    return Medal(
        board=board, kind=kind, time_ms=time_ms, inputs=inputs, path_hash=verdict.path_hash
    )
