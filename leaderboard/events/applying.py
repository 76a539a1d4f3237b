"""Makes the server match a game file or a form of the admin, all or nothing."""

from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec
from django.conf import settings
from django.db.models import Max

from leaderboard.boards import rounds
from leaderboard.events.changes import Changes, compare
from leaderboard.events.editing import editing, save_events
from leaderboard.events.game_file import GameFile, read_game_file
from leaderboard.events.outcome import Applied, outcome_of, summary
from leaderboard.events.track_checks import check_tracks
from leaderboard.models import Action, PublishedLayout, PublishedVehicle, Round

Clock = Callable[[], datetime]  # Checking tracks can take so long that a round opens meanwhile.


def apply_file(text: str, author: str, clock: Clock, *, dry_run: bool) -> Applied:
    game = read_game_file(text, ZoneInfo(settings.RALLY_TIME_ZONE))
    return apply_game(game, author, clock, dry_run=dry_run)


def apply_game(game: GameFile, author: str, clock: Clock, *, dry_run: bool) -> Applied:
    """Raises `BadGameFile` with every mistake. Only the writing holds a lock.

    It starts again if another edit was made, or a round opened, since it read what is published.
    """
    while True:
        now = clock()
        _open_due_rounds(now)
        version = _version()
        changes = compare(game, now)
        check_tracks(changes, game.mistakes)
        game.mistakes.raise_any()
        applied = outcome_of(game, changes, now, dry_run=dry_run)
        if dry_run or changes.is_empty:
            return applied
        with editing(now := clock()):
            if _version() != version:
                continue
            _save(changes, now)
            Action.record(Action.Kind.GAME, summary(applied), author, now)
        rounds.open_rounds(now)  # the first few at once, and the job opens the rest
        return applied


def _open_due_rounds(now: datetime) -> None:
    """In short transactions, which leaves little for `editing` to do in its own."""
    while rounds.open_rounds(now):
        pass


def _version() -> list[int | None]:
    """Every edit adds a line to the log."""
    tables = (Action.objects.filter(kind=Action.Kind.GAME), Round.objects.all())
    return [rows.aggregate(last=Max("pk"))["last"] for rows in tables]


def _save(changes: Changes, now: datetime) -> None:
    PublishedVehicle.objects.filter(name__in=changes.vehicles).delete()
    PublishedVehicle.objects.bulk_create(
        PublishedVehicle(name, msgspec.to_builtins(each)) for name, each in changes.vehicles.items()
    )
    PublishedLayout.objects.filter(name__in=changes.layouts).delete()
    PublishedLayout.objects.bulk_create(
        PublishedLayout(name, msgspec.to_builtins(each)) for name, each in changes.layouts.items()
    )
    save_events(changes.events_to_save, now)
