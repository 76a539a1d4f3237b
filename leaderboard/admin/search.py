"""Reads a search box. Every list takes the same links, ids and names, in any combination."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from urllib.parse import unquote_plus

from django.db.models import Q, QuerySet
from django.utils import timezone

from leaderboard.boards.ids import RoomId, fold, number_in, parse_board_id
from leaderboard.laps.lookup import LAP_ID
from leaderboard.models import Action, Board, Case, Lap, Player
from leaderboard.moderation.former_names import formerly_called
from leaderboard.players.folding import name_key
from leaderboard.players.lookup import matching_ids
from leaderboard.refusals import Refusal

HELP = (
    "Any of these together: part of a name, present or former; a board; a room's code; "
    "event:NAME; a link."
)
MOST_WORDS = 30
MOST_PLAYERS = 100
MOST_BOARDS = 500
BOARD_WORDS = 5  # as in "7 Sep 2026 race 1"

# Such as /players/7, /admin/leaderboard/lap/7/change/, ?board=room-CODE and player:7.
_REFERENCE = re.compile(
    r"(?:^|[/?&=])(player|lap|board|room|track|event|case|action)s?[/=:]([^/?&#=\s]+)",
    re.IGNORECASE,
)


@dataclass
class Search:
    """What the text names. An id that names nothing is None, which matches no row."""

    ids: dict[str, list[int | None]] = field(default_factory=dict)
    boards: list[Board] = field(default_factory=list)
    # The words that are left over, and the players whom they name.
    words: str = ""
    named: list[int] = field(default_factory=list)
    note: str = ""

    @property
    def number(self) -> int | None:
        """The words as an id, which each list takes for one of its own."""
        found = LAP_ID.fullmatch(self.words.lower())
        return int(found[1]) if found else None

    def condition(self, words_match: Q, **lookups: str) -> Q:
        """`lookups` lead from a list's rows to each kind of id. Words match `named` players too."""
        by_name = Q((f"{lookups['player']}__in", self.named)) | words_match if self.words else Q()
        by_id = (
            Q((f"{lookups[kind]}__in", ids)) for kind, ids in self.ids.items() if kind in lookups
        )
        return Q(by_name, *by_id)


def parse_search(text: str) -> Search:
    search, words = Search(), []
    text = re.sub(r"(?i)\b(player|lap|board|room|event|action): ", r"\1:", text)
    for word in text.split()[:MOST_WORDS]:
        references = _REFERENCE.findall(unquote_plus(word).replace("\0", ""))
        if not references or not (re.match("(?i)[a-z]+:", word) or "/" in word):
            words.append(word)
            continue
        for kind, value in references:
            _add_reference(search, kind.lower(), value)
    search.words = " ".join(_without_board(search, words))
    if search.words:
        _find_players(search)
    return search


def _add_reference(search: Search, kind: str, value: str) -> None:
    if kind == "event":
        _add_races(search, Board.objects.filter(round__event=fold(value), kind=Board.Kind.RACE))
    elif kind == "track" and (users := Board.objects.filter(track_id=value.lower())).exists():
        _add_races(search, users)
    elif kind in ("board", "room", "track"):
        _add_board(search, _board_named(value))
    elif kind == "player":
        search.ids.setdefault("player", []).append(number_in(value))
    elif kind == "lap":
        found = LAP_ID.fullmatch(value.lower())
        lap = Lap.objects.filter(pk=int(found[1]) if found else 0)
        _add_subject(search, lap.values_list("player", "pk").first())
    else:
        rows = Case.objects if kind == "case" else Action.objects
        search.ids.setdefault(kind, []).append(number_in(value))
        _add_subject(
            search, rows.filter(pk=number_in(value) or 0).values_list("player", "lap").first()
        )


def _add_subject(search: Search, subject: tuple[int | None, int | None] | None) -> None:
    player_id, lap_id = subject or (None, None)
    search.ids.setdefault("player", []).append(player_id)
    if lap_id:
        search.ids.setdefault("lap", []).append(lap_id)


def _add_board(search: Search, board: Board | None) -> None:
    """A set stands for its races."""
    _add_boards(search, [] if board is None else list(board.races.all()) or [board])


def _add_races(search: Search, races: QuerySet[Board]) -> None:
    """Those of every round of an event, or all that have used a track."""
    found = list(races.order_by("-pk")[: MOST_BOARDS + 1])
    _add_boards(search, found[:MOST_BOARDS])
    if len(found) > MOST_BOARDS:
        search.note = f"Only the latest {MOST_BOARDS} boards were searched. Name an older one."


def _add_boards(search: Search, boards: list[Board]) -> None:
    search.boards += boards
    search.ids.setdefault("board", []).extend(each.pk for each in boards)


def _without_board(search: Search, words: list[str]) -> list[str]:
    """Takes out the longest run of words that names a board."""
    runs = [run for run in combinations(range(len(words) + 1), 2) if run[1] - run[0] <= BOARD_WORDS]
    for start, end in sorted(runs, key=lambda run: run[0] - run[1]):
        if board := _board_named(" ".join(words[start:end])):
            _add_board(search, board)
            return words[:start] + words[end:]
    return words


def _board_named(text: str) -> Board | None:
    """By its id however it is spelled, or by a room's code."""
    for spelling in (text, f"room-{text}"):
        with suppress(Refusal):
            board_id = parse_board_id(spelling)
            if isinstance(board_id, RoomId):
                return Board.objects.filter(name=f"room-{board_id.code}").first()
            rounds = Board.objects.filter(round__event=board_id.event, race=board_id.race or 0)
            if board_id.day:
                return rounds.filter(round__date=board_id.day).first()
            opened = rounds.filter(opens_at__lte=timezone.now())
            return opened.order_by("-round__is_permanent", "-closes_at").first()
    return None


def _find_players(search: Search) -> None:
    words, most = search.words, MOST_PLAYERS + 1
    players = Player.objects.values_list("pk", flat=True)
    if search.number is not None:  # An id is part of too many names.
        search.named = list(players.filter(name_key=name_key(words)))
        return
    found = [*matching_ids(words, most), *formerly_called(words, most)]
    if len(found) < most:
        found += players.filter(containing(words)).order_by("-pk")[:most]
    found = list(dict.fromkeys(found))
    search.named = found[:MOST_PLAYERS]
    if len(found) > MOST_PLAYERS:
        search.note = f"Only {MOST_PLAYERS} players of that name were searched. Type more of it."


def containing(words: str) -> Q:
    """Players with that anywhere in their name, even within a word."""
    key = name_key(words)
    return Q(name_key__contains=key) if key else Q(pk__in=[])
