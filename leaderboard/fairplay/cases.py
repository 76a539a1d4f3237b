"""The moderators' queue: a case gathers the flags on one lap or name, and says its priority."""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import AbstractContextManager

from leaderboard.infra import sql
from leaderboard.models import Case, Flag, Lap, Player

WEIGHTS: dict[str, int] = {
    Flag.Kind.NEAR_COPY: 5,
    Flag.Kind.UNDER_PAR: 5,
    Flag.Kind.SLOW_ARRIVAL: 3,
    Flag.Kind.REPORT: 2,
    Flag.Kind.NO_TICKET: 1,
}
# Accounts are free, so a pile of reports counts for no more than this many.
COUNTED_REPORTS = 3


def cases_lock() -> AbstractContextManager[None]:
    """The transaction of a change to cases' flags or ranks. End it with `update_priorities`."""
    return sql.exclusive(sql.Lock.CASES)


def case_of_lap(lap: Lap) -> Case:
    defaults = {"player_id": lap.player_id, "board_id": lap.board_id}
    return Case.objects.get_or_create(lap=lap, defaults=defaults)[0]


def case_of_name(player: Player) -> Case:
    return Case.objects.get_or_create(player=player, lap=None, defaults={"examined": True})[0]


def update_priorities(case_ids: Collection[int]) -> None:
    """A priority is the worth of the lap's place times the weight of its open flags."""
    kinds: dict[int, Counter[str]] = defaultdict(Counter)
    open_flags = Flag.objects.filter(case__in=case_ids, closed_by=None)
    for case_id, kind in open_flags.values_list("case", "kind"):
        kinds[case_id][kind] += 1
    for case in Case.objects.filter(pk__in=case_ids).select_related("board"):
        weight = sum(WEIGHTS[kind] * min(n, COUNTED_REPORTS) for kind, n in kinds[case.pk].items())
        if (priority := _worth(case) * weight) != case.priority:
            Case.objects.filter(pk=case.pk).update(priority=priority)


def _worth(case: Case) -> int:
    """However suspect, a room's lap comes after every lap near the top of a race."""
    if case.board is None:
        return 300
    if case.board.is_room:
        return 12 // case.rank if case.rank else 1
    return 200 + 2_000 // case.rank if case.rank else 25
