"""Finds players in a ranking by name."""

from leaderboard.infra import sql
from leaderboard.limits import NAMES_TRIED_ON_A_BOARD
from leaderboard.models import Board
from leaderboard.players.lookup import Matches, first_matches, matching_ids, matching_ids_among

# As a join, or with the sort key in its condition, this would tempt a planner to walk the board.
_COUNTRIES = sql.Batch(
    "player int",
    """
    SELECT player, (
        SELECT CASE WHEN sort_key IS NOT NULL THEN country END FROM best
        WHERE player_id = given.player AND board_id = %s
    ) FROM given
    """,
)


def search_board(board: Board, text: str, country: str = "") -> Matches:
    """Searches the players whom a board ranks, in one country if that is given.

    It starts from the matching names or, if those are too many, from the ranking. Only where
    both are too many may it miss somebody, and then it says that there may be more.
    """
    named = matching_ids(text, NAMES_TRIED_ON_A_BOARD + 1)
    is_partial = len(named) > NAMES_TRIED_ON_A_BOARD
    if is_partial:
        bests = board.bests.filter(sort_key__gte=0, **({"country": country} if country else {}))
        first = bests.order_by("sort_key")[: NAMES_TRIED_ON_A_BOARD + 1]
        entrants = set(first.values_list("player", flat=True))
        if len(entrants) <= NAMES_TRIED_ON_A_BOARD:
            return first_matches(text, matching_ids_among(text, entrants))
    countries = dict(_COUNTRIES.run([(pk,) for pk in named], board.pk))
    ranked = [pk for pk in named if countries[pk] is not None and country in ("", countries[pk])]
    found = first_matches(text, ranked)
    return found._replace(more=found.more or is_partial)
