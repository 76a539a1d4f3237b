"""The one way in for laps."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from leaderboard.fairplay import tickets
from leaderboard.laps.heat_laps import store_in_heats
from leaderboard.laps.storing import Entry, Receipt, store
from leaderboard.refusals import Refusal
from leaderboard.rooms.members import members_among


def submit(laps: Sequence[Entry | Refusal], now: datetime) -> list[Receipt | Refusal]:
    """Commits the laps that may enter, in their order, and gives a result for each.

    A lap that the caller has already refused keeps its place in the results.
    """
    groups = defaultdict(list)
    for lap in laps:
        if isinstance(lap, Entry):
            groups[_room_of_heat(lap)].append(lap)
    results = {
        room_pk: iter(store_in_heats(room_pk, group, now) if room_pk else _store_plain(group, now))
        for room_pk, group in groups.items()
    }
    return [next(results[_room_of_heat(lap)]) if isinstance(lap, Entry) else lap for lap in laps]


def _room_of_heat(entry: Entry) -> int | None:
    return entry.board.pk if tickets.is_for_heat(entry.ticket) and entry.board.is_room else None


def _store_plain(entries: list[Entry], now: datetime) -> list[Receipt | Refusal]:
    members = members_among({(e.board.pk, e.player.id) for e in entries if e.board.members_only})
    return store(entries, members, now)
