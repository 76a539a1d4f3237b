"""What applying a game file does, as the command, the API and the audit log tell it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Literal

import msgspec

from leaderboard.boards import forecast, rounds
from leaderboard.events.changes import Changes, EventEdit
from leaderboard.events.game_file import GameFile
from leaderboard.events.instants import in_words
from leaderboard.events.listing import last_rounds
from leaderboard.models import Event, Round
from leaderboard.models.events import DAILY, unless_forever

NAMES_IN_A_SUMMARY = 20


class AppliedItem(msgspec.Struct):
    name: str
    change: Literal["added", "changed", "unchanged"]


class AppliedEvent(AppliedItem):
    """`boards` and `set` are those of the open round, or else of the next one, if there is any.

    `applies_at` is when the first round with the change opens. `detail` says the same in words.
    """

    detail: str
    applies_at: datetime | None
    page: str
    boards: list[str]
    set: str | None


class Applied(msgspec.Struct):
    """`events` also has those that the file leaves out, but changes through what they use.

    `medals` has the id of each track whose reference laps set other medals than before.
    """

    dry_run: bool
    changed: bool
    vehicles: list[AppliedItem]
    tracks: list[AppliedItem]
    events: list[AppliedEvent]
    rulesets: list[AppliedItem]
    medals: list[AppliedItem]


def outcome_of(game: GameFile, changes: Changes, now: datetime, *, dry_run: bool) -> Applied:
    """Call it before the changes are saved, and after their events' due rounds have been."""
    latest = last_rounds(Event.objects.all(), now)
    return Applied(
        dry_run,
        not changes.is_empty,
        _items(game.vehicles, changes.vehicles, changes.before.vehicles),
        _items(game.tracks, changes.layouts, changes.before.layouts),
        [_event(edit, latest.get(edit.event.slug), now) for edit in changes.events],
        _items(game.rulesets, changes.rulesets, changes.before.rulesets),
        [AppliedItem(track_id, "changed") for track_id in changes.medals],
    )


def _items(
    names: Collection[str], changed: Collection[str], before: Mapping[str, object]
) -> list[AppliedItem]:
    return [_item(name, name not in before, name in changed) for name in names]


def _item(name: str, is_new: bool, is_changed: bool) -> AppliedItem:
    return AppliedItem(name, "added" if is_new else "changed" if is_changed else "unchanged")


def _event(edit: EventEdit, latest: Round | None, now: datetime) -> AppliedEvent:
    event, current = edit.event, latest if latest and now < latest.closes_at else None
    opening = rounds.next_opening(event, now) if edit.cause or not current else None
    shown = current or (forecast.round_at(event, latest, opening) if opening else None)
    item = _item(event.slug, edit.is_new, bool(edit.keys or edit.cause))
    notes = [
        f"It uses the changed {edit.subject}." if edit.cause and not edit.keys else "",
        "The new title shows at once." if "title" in edit.keys and not edit.is_new else "",
        _schedule(edit, current, opening, now),
        "It is hidden." if event.hidden else "",
    ]
    return AppliedEvent(
        name=item.name,
        change=item.change,
        detail=" ".join(filter(None, notes)),
        applies_at=opening if edit.cause else None,
        page=page_of(event),
        boards=shown.race_names if shown else [],
        set=shown.set_name if shown else None,
    )


def _schedule(
    edit: EventEdit, current: Round | None, opening: datetime | None, now: datetime
) -> str:
    if edit.event.ended_at:
        return "It has been ended in the admin, so no round will open."
    if current and edit.cause and opening:
        return (
            "The open round stays as it is. The change applies from the next round, which opens "
            f"at {in_words(opening)}."
        )
    if current and edit.cause:
        return (
            f"The open round stays as it is, and closes at {in_words(current.closes_at)}. No later "
            "round is scheduled, so the change has no effect until `opens` is that time or later."
        )
    if current:
        closes_at = unless_forever(current.closes_at)
        return (
            f"Its round is open until {in_words(closes_at)}." if closes_at else "It never closes."
        )
    if opening:
        return f"Its round opens {'at once' if opening <= now else f'at {in_words(opening)}'}."
    return "No round will open, as its dates have passed or it has had its round."


def page_of(event: Event) -> str:
    return "/" if event.slug == DAILY else f"/events/{event.slug}"


def summary(applied: Applied) -> str:
    """A line of the audit log."""
    sections: dict[str, Sequence[AppliedItem]] = {
        "vehicle": applied.vehicles,
        "track": applied.tracks,
        "ruleset": applied.rulesets,
        "medals of": applied.medals,
        "event": applied.events,
    }
    parts = [
        f"{item.change} the {kind} {item.name}"
        for kind, items in sections.items()
        for item in items
        if item.change != "unchanged"
    ]
    more = len(parts) - NAMES_IN_A_SUMMARY
    ending = f", and made {more:,} more changes." if more > 0 else "."
    return ", ".join(parts[:NAMES_IN_A_SUMMARY]).capitalize() + ending
