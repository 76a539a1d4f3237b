"""Compares a game file with what is published. It notes unknown names and forbidden edits."""

from copy import copy
from datetime import datetime
from typing import NamedTuple

from leaderboard.boards import rounds
from leaderboard.boards.catalogue import RANDOM_TRACKS, Catalogue, published
from leaderboard.boards.ids import parse_circuit
from leaderboard.events.editing import note_schedule
from leaderboard.events.game_file import DailyRules, EventDefinition, GameFile
from leaderboard.events.mistakes import nearest
from leaderboard.events.names import is_track_name
from leaderboard.events.toml_lines import KeyPath
from leaderboard.models import (
    Event,
    PublishedLayout,
    PublishedRuleset,
    PublishedVehicle,
    ReferenceMedal,
)
from leaderboard.models.events import DAILY
from trackgen.rulesets import TRUSTED, WebAssembly
from trackgen.spec import Layout
from trackgen.track import Vehicle

# The file's keys, and the fields that keep them.
FIELDS = {key: key for key in EventDefinition._fields} | {
    "opens": "opens_at",
    "closes": "closes_at",
}


class EventEdit(NamedTuple):
    """An event that the file names, or changes through a track, vehicle or ruleset."""

    event: Event  # as it will be
    is_new: bool
    keys: list[str]  # those that differ from what is published
    cause: KeyPath  # what in the file changes its rounds, or () if nothing does

    @property
    def subject(self) -> str:
        """The table of `cause`, as in "track quarry"."""
        section, name, *_ = self.cause
        return f"{str(section).removesuffix('s')} {name}"


class Changes(NamedTuple):
    before: Catalogue
    catalogue: Catalogue  # as it will be
    vehicles: dict[str, Vehicle]  # the new and the changed ones
    layouts: dict[str, Layout]
    rulesets: dict[str, WebAssembly]
    events: list[EventEdit]
    medals: dict[str, list[ReferenceMedal]]  # by the id of each track whose medals change

    @property
    def events_to_save(self) -> list[Event]:
        return [edit.event for edit in self.events if edit.keys]

    @property
    def slugs(self) -> list[str]:
        """Of the events that change in any way."""
        return [edit.event.slug for edit in self.events if edit.keys or edit.cause]

    @property
    def is_empty(self) -> bool:
        return not any(
            (self.vehicles, self.layouts, self.rulesets, self.medals, self.events_to_save)
        )


def compare(game: GameFile, now: datetime) -> Changes:
    """An event that has a mistake is left out."""
    before = published(
        PublishedLayout.objects.values_list("name", flat=True),
        PublishedVehicle.objects.values_list("name", flat=True),
        PublishedRuleset.objects.values_list("name", flat=True),
    )
    after = Catalogue(
        {**before.layouts, **game.tracks},
        {**before.vehicles, **game.vehicles},
        {**before.rulesets, **game.rulesets},
    )
    changes = Changes(
        before,
        after,
        {name: each for name, each in game.vehicles.items() if before.vehicles.get(name) != each},
        {name: each for name, each in game.tracks.items() if before.layouts.get(name) != each},
        {name: each for name, each in game.rulesets.items() if before.rulesets.get(name) != each},
        events=[],
        medals={},
    )
    stored = {DAILY: rounds.stock_daily_race()} | Event.objects.order_by("slug").in_bulk()
    definitions: dict[str, EventDefinition | DailyRules] = {**game.events}
    definitions |= {DAILY: game.daily} if game.daily else {}
    for slug in {**definitions, **stored}:
        old, definition = stored.get(slug), definitions.get(slug)
        if old and not definition and old.closes_at and old.closes_at <= now:
            continue
        event = copy(old) if old else Event(slug=slug)
        keys = _define(event, definition) if definition else []
        note_schedule(event, old, now)
        if definition and not _names_exist(event, after, game):
            continue
        if not _suits_its_tracks(event, changes, game):
            continue
        edit = EventEdit(event, not old, keys, _cause(event, old, keys, changes))
        if edit.cause and old and old.is_permanent:
            _check_not_open(edit, game, now)
        if definition or edit.cause:
            changes.events.append(edit)
    return changes


def _define(event: Event, definition: EventDefinition | DailyRules) -> list[str]:
    """Returns the keys that this changed."""
    keys = []
    for key, value in definition._asdict().items():
        value = list(value) if key == "tracks" else value
        if getattr(event, FIELDS[key]) != value:
            setattr(event, FIELDS[key], value)
            keys.append(key)
    return keys


def _table_of(event: Event) -> tuple[str, ...]:
    return (DAILY,) if event.slug == DAILY else ("events", event.slug)


def _names_exist(event: Event, known: Catalogue, game: GameFile) -> bool:
    """A name whose own table has a mistake is not reported again."""
    mistakes, table = game.mistakes, _table_of(event)
    unknown = {
        index: name
        for index, name in enumerate(event.tracks)
        if not (name in known.layouts or name in RANDOM_TRACKS or parse_circuit(name))
        and not (event.ruleset == TRUSTED and is_track_name(name))
    }
    for index, name in unknown.items():
        if not mistakes.concern("tracks", name):
            names = [*known.layouts, *RANDOM_TRACKS, "circuit-12345"]
            usable = (each for each in names if event.ruleset or not known.needs_ruleset(each))
            hint = nearest(name, usable)
            mistakes.add((*table, "tracks", index), f'No track is named "{name}".{hint}')
    has_vehicle = not event.vehicle or event.vehicle in known.vehicles
    if not has_vehicle and not mistakes.concern("vehicles", event.vehicle):
        hint = f"{nearest(event.vehicle, known.vehicles)} Leave it out for the stock truck."
        mistakes.add((*table, "vehicle"), f'No vehicle is named "{event.vehicle}".{hint}')
    has_ruleset = event.ruleset in ("", TRUSTED, *known.rulesets)
    if not has_ruleset and not mistakes.concern("rulesets", event.ruleset):
        hint = nearest(event.ruleset, [*known.rulesets, TRUSTED])
        mistakes.add((*table, "ruleset"), f'No ruleset is named "{event.ruleset}".{hint}')
    used = [table, ("vehicles", event.vehicle), *(("tracks", name) for name in event.tracks)]
    used += [("rulesets", event.ruleset)]
    is_sound = not any(mistakes.concern(*each) for each in used)
    return has_vehicle and has_ruleset and not unknown and is_sound


def _suits_its_tracks(event: Event, changes: Changes, game: GameFile) -> bool:
    """Rally's physics needs one of Rally's layouts, also in an event that the file leaves out."""
    for index, name in enumerate([] if event.ruleset else event.tracks):
        if changes.catalogue.needs_ruleset(name):
            is_named = event.slug in game.events
            game.mistakes.add(
                (*_table_of(event), "tracks", index) if is_named else ("tracks", name),
                f"Rally's physics cannot race {name}, so the event {event.slug} needs a `ruleset`.",
            )
            return False
    return True


def _cause(event: Event, old: Event | None, keys: list[str], changes: Changes) -> KeyPath:
    table = _table_of(event)
    if old is None:
        return table
    # A vehicle under another name, with the same handling, changes no track.
    if key := next((key for key in keys if key not in ("title", "vehicle")), None):
        return (*table, key)
    handling = changes.catalogue.vehicle(event.vehicle) or Vehicle()
    if handling != (changes.before.vehicle(old.vehicle) or Vehicle()):
        return (*table, "vehicle") if "vehicle" in keys else ("vehicles", event.vehicle)
    if event.ruleset in changes.rulesets:
        return ("rulesets", event.ruleset)
    return next((("tracks", name) for name in event.tracks if name in changes.layouts), ())


def _check_not_open(edit: EventEdit, game: GameFile, now: datetime) -> None:
    current = rounds.current_round(edit.event.slug, now)
    if current and current.is_permanent:
        game.mistakes.add(
            edit.cause,
            f"This would change the permanent board of {edit.event.slug}, whose times could then "
            f"not be compared. Give the changed {edit.subject} a new name. An event that is ended "
            "in the admin can be edited, but its permanent board never opens again.",
        )
