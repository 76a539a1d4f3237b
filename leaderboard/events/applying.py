"""Makes the server match a game file or a form of the admin, all or nothing."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from django.conf import settings

from leaderboard.boards import rounds
from leaderboard.boards.opening import open_due
from leaderboard.events.attachments import Source
from leaderboard.events.changes import Changes, compare
from leaderboard.events.editing import editing, save_events
from leaderboard.events.game_file import GameFile, read_game_file
from leaderboard.events.outcome import Applied, outcome_of, summary
from leaderboard.events.reference_laps import check_reference_laps
from leaderboard.events.rulesets import check_modules
from leaderboard.events.track_checks import check_tracks
from leaderboard.infra import sql
from leaderboard.models import (
    Action,
    Event,
    PublishedLayout,
    PublishedRuleset,
    PublishedVehicle,
    ReferenceMedal,
    Round,
    StoredFile,
)
from leaderboard.models.events import DAILY

Clock = Callable[[], datetime]  # Checking tracks can take so long that a round opens meanwhile.


def apply_file(
    text: str, author: str, clock: Clock, *, dry_run: bool, files: Source | None = None
) -> Applied:
    game = read_game_file(text, ZoneInfo(settings.RALLY_TIME_ZONE), files)
    return apply_game(game, author, clock, dry_run=dry_run)


def apply_game(game: GameFile, author: str, clock: Clock, *, dry_run: bool) -> Applied:
    """Raises `BadGameFile` with every mistake. Only the writing holds a lock.

    It starts again if another edit was made meanwhile, or if a round that it concerns opened.
    """
    while True:
        read_at, last_edit = clock(), _last_edit()
        rounds.current_round(DAILY, read_at)
        changes = compare(game, read_at)
        check_tracks(changes, game.mistakes)
        check_modules(changes.rulesets, game.attachments, game.mistakes)
        game.mistakes.raise_any()
        check_reference_laps(game, changes, read_at)
        game.mistakes.raise_any()
        edited = Event.objects.filter(slug__in=changes.slugs)
        while open_due(edited, read_at):  # so that `editing` has little to do in its lock
            pass
        with sql.snapshot():  # The job may be opening the other events' rounds.
            applied = outcome_of(game, changes, read_at, dry_run=dry_run)
        if dry_run or changes.is_empty:
            return applied
        with editing(now := clock(), edited):
            opened = Round.objects.filter(event__in=edited, opens_at__gt=read_at, opens_at__lte=now)
            if _last_edit() != last_edit or opened.exists():
                continue
            _store_files(game.attachments.contents)
            _save(changes, now)
            Action.record(Action.Kind.GAME, summary(applied), author, now)
        open_due(edited, now)  # The job opens the rest of a large file's.
        return applied


def _last_edit() -> int | None:
    """Every edit adds a line to the log."""
    return Action.objects.filter(kind=Action.Kind.GAME).values_list("pk", flat=True).last()


def _store_files(contents: Mapping[str, bytes]) -> None:
    stored = StoredFile.objects.filter(pk__in=contents).values_list("pk", flat=True)
    for sha256 in contents.keys() - set(stored):
        StoredFile.objects.create(sha256=sha256, content=contents[sha256])


def _save(changes: Changes, now: datetime) -> None:
    _publish(PublishedVehicle, changes.vehicles)
    _publish(PublishedLayout, changes.layouts)
    _publish(PublishedRuleset, changes.rulesets)
    ReferenceMedal.objects.filter(track_id__in=changes.medals).delete()
    ReferenceMedal.objects.bulk_create(each for given in changes.medals.values() for each in given)
    save_events(changes.events_to_save, now)


def _publish(model: Any, by_name: Mapping[str, object]) -> None:
    model.objects.filter(name__in=by_name).delete()
    model.objects.bulk_create(
        model(name, msgspec.to_builtins(each)) for name, each in by_name.items()
    )
