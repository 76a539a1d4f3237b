"""Chooses the laps whose paths stand for a studio's track, which Rally cannot draw."""

from itertools import islice
from typing import NamedTuple

import msgspec

from leaderboard.boards.cpu_budget import CpuBudget
from leaderboard.laps.ghosts import ghost_of
from leaderboard.models import Best, Board, Lap, Medal
from leaderboard.rankings import keys
from leaderboard.rulesets.interface import Trace
from trackgen.path_drawings import Path
from trackgen.spec import Spec

PATHS = 3
LATEST_BOARDS = 3
LEADERS = 10  # of each board, as a trusted time may have no ghost


class Driven(NamedTuple):
    model: type[Lap | Medal]
    pk: int


def leading_laps(spec: Spec) -> tuple[Driven, ...]:
    """The track's latest leaders, or else a medal. A room's laps are not for everyone to see."""
    raced = Board.objects.filter(track_id=spec.id, members_only=False, revision__gt=0)
    bests = Best.objects.filter(sort_key__isnull=False).order_by("sort_key")
    leaders = [
        Driven(Lap, keys.lap_of(key))
        for board in raced.order_by("-id").values_list("pk", flat=True)[:LATEST_BOARDS]
        for key in bests.filter(board=board).values_list("sort_key", flat=True)[:LEADERS]
        if key
    ]
    medals = Medal.objects.filter(board__track_id=spec.id).values_list("pk", flat=True)
    return tuple(leaders or [Driven(Medal, pk) for pk in medals.order_by("board", "time_ms")[:1]])


def paths_of(candidates: tuple[Driven, ...], budget: CpuBudget) -> list[Path]:
    """Those of the first few that have ghosts."""
    laps = (model.objects.select_related("board").get(pk=pk) for model, pk in candidates)
    ghosts = (
        ghost_of(lap.board, inputs, lap.time_ms, budget)
        for lap in laps
        if lap.board.ruleset.has_ghost(inputs := bytes(lap.inputs))
    )
    traces = (msgspec.json.decode(ghost, type=Trace) for ghost in islice(ghosts, PATHS))
    return [list(zip(trace.x, trace.y, strict=True)) for trace in traces]
