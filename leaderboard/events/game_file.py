"""Reads a game file, and notes every mistake that shows without a database or a built track."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from leaderboard import limits
from leaderboard.boards.catalogue import RANDOM_SEED
from leaderboard.boards.ids import fold
from leaderboard.events import names, values
from leaderboard.events.attachments import Attachments, Source
from leaderboard.events.instants import instant
from leaderboard.events.layouts import TRACK_KEYS, layout_of
from leaderboard.events.mistakes import BadValue, Mistakes, nearest
from leaderboard.events.rulesets import ruleset_keys, ruleset_name, ruleset_of
from leaderboard.events.syntax import parse_toml, plain_text
from leaderboard.events.toml_lines import KeyPath
from trackgen.rulesets import TRUSTED, WebAssembly
from trackgen.spec import MAX_LAPS, Layout
from trackgen.track import STOCK, Vehicle
from trackgen.vehicles import RANGES

REPEATS = ("daily", "weekly", "monthly")

Readers = Mapping[str, Callable[[Any], Any]]


class EventDefinition(NamedTuple):
    """Its tracks, vehicle and ruleset are names, which an earlier file may have published."""

    title: str
    tracks: tuple[str, ...]
    vehicle: str = ""
    laps: int = 1
    ruleset: str = ""
    repeat: str = ""
    opens: datetime | None = None
    closes: datetime | None = None
    publish_inputs: bool = False
    copy_checks: bool = True


class DailyRules(NamedTuple):
    vehicle: str = ""
    laps: int = 1
    ruleset: str = ""


@dataclass
class GameFile:
    """It lacks whatever is wrong in the file, so call `mistakes.raise_any()` before using it."""

    mistakes: Mistakes
    attachments: Attachments
    rulesets: dict[str, WebAssembly] = field(default_factory=dict)
    vehicles: dict[str, Vehicle] = field(default_factory=dict)
    tracks: dict[str, Layout] = field(default_factory=dict)
    events: dict[str, EventDefinition] = field(default_factory=dict)
    reference_laps: dict[str, bytes] = field(default_factory=dict)  # each event's file
    daily: DailyRules | None = None


def _thousandths(key: str, value: object) -> int:
    least, most = RANGES[key]
    return round(values.number(value, least / STOCK, most / STOCK) * STOCK)


def _track_names(value: object) -> tuple[str, ...]:
    """They may also be one text, with commas or lines between them."""
    listed = re.findall(r"[^,\s][^,\n]*", value) if isinstance(value, str) else value
    return values.items(listed, names.track_reference, "track names", 1, limits.EVENT_TRACKS)


def _name_or_none(value: object) -> str:
    return "" if value == "" else values.name(value)


_VEHICLE_KEYS = {key: partial(_thousandths, key) for key in RANGES}
_DAILY_KEYS: Readers = {
    "vehicle": _name_or_none,
    "laps": partial(values.whole_number, least=1, most=MAX_LAPS),
    "ruleset": _name_or_none,
}


def read_game_file(text: str, zone: ZoneInfo, files: Source | None = None) -> GameFile:
    """Raises `BadGameFile` at once only for text that is not TOML, or is full of mistakes."""
    text = plain_text(text)
    return read_tables(parse_toml(text), zone, Mistakes(text), files)


def read_tables(
    document: dict[str, Any], zone: ZoneInfo, mistakes: Mistakes, files: Source | None = None
) -> GameFile:
    attachments = Attachments(files)
    track_keys: Readers = {**TRACK_KEYS, "file": attachments.file}
    event_keys: Readers = {
        "title": values.title,
        "tracks": _track_names,
        **_DAILY_KEYS,
        "repeat": partial(values.choice, choices=REPEATS),
        "opens": partial(instant, zone=zone),
        "closes": partial(instant, zone=zone),
        "publish_inputs": values.flag,
        "copy_checks": values.flag,
        "reference_laps": attachments.content,
    }
    section = partial(_section, mistakes)
    sections: Readers = {
        "vehicles": partial(section, "vehicles", limits.GAME_VEHICLES, values.name, _VEHICLE_KEYS),
        "tracks": partial(section, "tracks", limits.GAME_TRACKS, names.track_name, track_keys),
        "rulesets": partial(
            section, "rulesets", limits.GAME_RULESETS, ruleset_name, ruleset_keys(attachments)
        ),
        "events": partial(section, "events", limits.GAME_EVENTS, names.event_name, event_keys),
        "daily": partial(_table, mistakes, ("daily",), _DAILY_KEYS),
    }
    read = _table(mistakes, (), sections, document)
    game = GameFile(mistakes, attachments)
    if "daily" in read:
        game.daily = DailyRules(**read["daily"])
        _check_rules(("daily",), game.daily, mistakes)
    for name, given in read.get("rulesets", {}).items():
        with mistakes.at("rulesets", name):
            if not mistakes.concern("rulesets", name):
                game.rulesets[name] = ruleset_of(name, given)
    for name, given in read.get("vehicles", {}).items():
        game.vehicles[name] = Vehicle(**given)
    for name, given in read.get("tracks", {}).items():
        with mistakes.at("tracks", name):
            if not mistakes.concern("tracks", name):
                game.tracks[name] = layout_of(given)
    for name, given in read.get("events", {}).items():
        if "reference_laps" in given:
            game.reference_laps[name] = given.pop("reference_laps")
        levels = (name,) if given.get("ruleset") == TRUSTED else ()
        game.events[name] = EventDefinition(**{"title": name, "tracks": levels} | given)
        _check_event(name, game.events[name], mistakes)
    return game


def _check_rules(table: KeyPath, rules: EventDefinition | DailyRules, mistakes: Mistakes) -> None:
    if rules.vehicle and rules.ruleset:
        text = "A vehicle is for Rally's own physics. Give either `vehicle` or `ruleset`."
        mistakes.add((*table, "vehicle"), text)


def _check_event(name: str, event: EventDefinition, mistakes: Mistakes) -> None:
    _check_rules(("events", name), event, mistakes)
    if not event.tracks and not mistakes.concern("events", name, "tracks"):
        example = RANDOM_SEED if event.ruleset else "random-dirt"
        mistakes.add(("events", name, "tracks"), f'An event needs tracks, such as ["{example}"].')
    if event.repeat and (event.opens or event.closes):
        text = "An event either repeats, or has `opens` and `closes`."
        mistakes.add(("events", name, "repeat"), text)
    if event.opens and event.closes and event.closes <= event.opens:
        text = "An event must close after it opens. A date alone means the start of that day."
        mistakes.add(("events", name, "closes"), text)


def _table(mistakes: Mistakes, path: KeyPath, readers: Readers, table: object) -> dict[str, Any]:
    """The values that are right, under the usual spelling of their keys."""
    if not isinstance(table, dict):
        raise values.expected(f"a table that starts with [{'.'.join(map(str, path))}]", table)
    given: dict[str, Any] = {}
    for typed, value in table.items():
        key = fold(typed).replace("-", "_")
        with mistakes.at(*path, key if key in readers else typed):
            if key not in readers:
                right = f"The keys here are {', '.join(readers)}."
                raise BadValue(f"Unknown key.{nearest(typed, readers)} {right}")
            if key in given:
                raise BadValue("This key is given twice, in two spellings.")
            given[key] = readers[key](value)
    return given


def _section(
    mistakes: Mistakes,
    section: str,
    most: int,
    read_name: Callable[[str], str],
    readers: Readers,
    tables: object,
) -> dict[str, dict[str, Any]]:
    if not isinstance(tables, dict) or (tables and dict not in map(type, tables.values())):
        raise BadValue(f"Give each of the {section} a table that starts with [{section}.NAME].")
    if len(tables) > most:
        raise BadValue(f"A file may hold {most:,} {section}, and this one has {len(tables):,}.")
    found: dict[str, dict[str, Any]] = {}
    for typed, table in tables.items():
        with mistakes.at(section, fold(typed)):
            if (name := read_name(typed)) in found:
                raise BadValue("This name is given twice, in two spellings.")
            found[name] = _table(mistakes, (section, name), readers, table)
    return found
