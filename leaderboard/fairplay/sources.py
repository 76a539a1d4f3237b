"""What a lap could have been copied from: medals, and other players' earlier laps of its track."""

from collections.abc import Iterator

from leaderboard import sql
from leaderboard.models import Best, Lap, Medal
from leaderboard.rankings import keys

BESTS = 2_000
# These players' beaten and disqualified laps count too, since each had a public ghost.
LEADERS = 200
UNRANKED_PLAYERS = 200
OTHER_LAPS = 1_000
OTHER_BOARDS = 10
LAPS_PER_READ = 200

# A planner that takes a new board for small would sort all of it if it could see the limit.
_FASTEST = """
    SELECT player_id, sort_key FROM best WHERE board_id = %s AND sort_key >= 0 AND player_id <> %s
    ORDER BY sort_key LIMIT (SELECT %s)
"""

Source = tuple[dict[str, str | int], bytes]  # how evidence names it, and its inputs


def sources_for(lap: Lap) -> Iterator[Source]:
    medals = list(Medal.objects.filter(board=lap.board_id))
    for medal in medals:
        yield {"medal": medal.kind}, bytes(medal.inputs)
    # Rooms that share a track share its medals' paths.
    same_track = Medal.objects.filter(path_hash__in=[medal.path_hash for medal in medals[:1]])
    others = same_track.exclude(board=lap.board_id).order_by("-id").values_list("board", flat=True)
    boards = [lap.board_id, *others[:OTHER_BOARDS]]
    lap_ids = sorted({pk for board in boards for pk in _candidates(lap, board)})
    for start in range(0, len(lap_ids), LAPS_PER_READ):
        laps = Lap.objects.filter(pk__in=lap_ids[start : start + LAPS_PER_READ]).order_by("id")
        for pk, inputs in laps.values_list("pk", "inputs"):
            if inputs:
                yield {"lap": pk}, bytes(inputs)


def _candidates(lap: Lap, board_id: int) -> list[int]:
    ranked = sql.run(_FASTEST, board_id, lap.player_id, BESTS)
    unranked = Best.objects.filter(board=board_id, sort_key=None).exclude(player=lap.player_id)
    players = [player for player, _ in ranked[:LEADERS]]
    players += unranked.values_list("player", flat=True)[:UNRANKED_PLAYERS]
    theirs = Lap.objects.filter(player__in=players, board=board_id, verdict="verified")
    earlier = theirs.filter(pk__lt=lap.pk).order_by("time_ms").values_list("pk", flat=True)
    best_laps = [keys.lap_of(key) for _, key in ranked]
    # The other boards share one budget.
    most = OTHER_LAPS if board_id == lap.board_id else OTHER_LAPS // OTHER_BOARDS
    return [pk for pk in best_laps if pk < lap.pk] + list(earlier[:most])
