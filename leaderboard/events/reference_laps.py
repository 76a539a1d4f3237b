"""Replays the laps that a studio supplies for an event, and finds the medals that they set."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import msgspec

from leaderboard import limits
from leaderboard.boards import rounds
from leaderboard.boards.catalogue import RANDOM_TRACKS
from leaderboard.events import names, values
from leaderboard.events.changes import Changes
from leaderboard.events.game_file import GameFile
from leaderboard.events.mistakes import BadValue
from leaderboard.models import Event, Medal, ReferenceMedal
from leaderboard.models.files import read_stored_file
from leaderboard.rulesets.lap_files import OtherRules, json_values, read_lap
from leaderboard.rulesets.lookup import ruleset_of_track
from leaderboard.rulesets.verdicts import explain
from trackgen.generate import track_of
from trackgen.rulesets import TRUSTED, File

EXAMPLE = '{"track": "canyon", "inputs": [...], "time_ms": 41250, "medal": "gold"}'

Medals = dict[str, tuple[int, bytes]]  # by kind, the time and the packed inputs


class _Labels(msgspec.Struct):
    time_ms: float
    track: str | None = None
    medal: str | None = None


class _Lap(NamedTuple):
    track_id: str
    medal: str | None
    time_ms: int
    inputs: bytes


def check_reference_laps(game: GameFile, changes: Changes, now: datetime) -> None:
    """Call it once the rest of the file is sound. It notes changed medals in `changes.medals`."""
    of_the_file: dict[str, Medals] = {}
    for event in (edit.event for edit in changes.events if edit.event.slug in game.reference_laps):
        with game.mistakes.at("events", event.slug, "reference_laps"):
            for track_id, medals in _medals(list(_replayed(event, game, changes))).items():
                if of_the_file.setdefault(track_id, medals) != medals:
                    raise BadValue(f"Another event gives {track_id} other medals.")
                if medals != _stored_medals(track_id):
                    _check_not_permanent(event, track_id, now)
                    changes.medals[track_id] = [
                        ReferenceMedal(track_id=track_id, kind=kind, time_ms=time_ms, inputs=inputs)
                        for kind, (time_ms, inputs) in medals.items()
                    ]


def _replayed(event: Event, game: GameFile, changes: Changes) -> Iterator[_Lap]:
    if event.ruleset == TRUSTED:
        raise BadValue("A trusted event replays nothing, so it can have no reference laps.")
    content, count = game.reference_laps[event.slug], 0
    try:
        for value in json_values(content.decode(json.detect_encoding(content))):
            if count == limits.REFERENCE_LAPS:
                raise BadValue(f"is too many: an event may have {limits.REFERENCE_LAPS}.")
            yield _replay(value, event, game, changes)
            count += 1
    except (BadValue, OtherRules) as error:
        raise BadValue(f"Lap {count + 1} {error.args[0]}") from None
    except (ValueError, RecursionError) as error:
        why = str(error).rstrip(".")
        raise BadValue(
            f"Cannot read lap {count + 1}: {why}. A lap is JSON such as {EXAMPLE}."
        ) from None
    if not count:
        raise BadValue(f"The file has no laps. A lap is JSON such as {EXAMPLE}.")


def _replay(value: object, event: Event, game: GameFile, changes: Changes) -> _Lap:
    def read_file(file: File) -> bytes:
        given = game.attachments.contents
        return given[file.sha256] if file.sha256 in given else read_stored_file(file)

    labels = msgspec.convert(value, _Labels)
    track = _track_of(labels, event)
    spec = changes.catalogue.reusable_spec(track, event.vehicle, event.laps, event.ruleset)
    ruleset = ruleset_of_track(track_of(spec), read_file)
    inputs, time_ms = read_lap(value, ruleset)
    verdict = ruleset.judge_one(inputs, time_ms)
    if verdict.reason:
        why = explain(verdict.reason, verdict.tick, verdict.time_ms)
        raise BadValue(f"does not replay to its {time_ms} ms on {track}. {why}")
    try:
        medal = values.choice(labels.medal, Medal.Kind.values) if labels.medal else None
    except BadValue as bad:
        raise BadValue(f"has an unknown `medal`. {bad.text}") from None
    return _Lap(spec.id, medal, int(labels.time_ms), inputs)


def _track_of(labels: _Labels, event: Event) -> str:
    fixed: list[str] = [name for name in dict.fromkeys(event.tracks) if name not in RANDOM_TRACKS]
    if not fixed:
        raise BadValue("cannot be replayed: the event's tracks are new in each round.")
    if labels.track is None and len(fixed) == 1:
        return fixed[0]
    with suppress(BadValue):
        if (name := names.track_reference(labels.track)) in fixed:
            return name
    raise BadValue(f"needs a `track` that is one of {', '.join(fixed)}.")


def _medals(laps: list[_Lap]) -> dict[str, Medals]:
    by_track: dict[str, Medals] = {lap.track_id: {} for lap in laps}
    for number, lap in enumerate(laps, 1):
        if lap.medal in by_track[lap.track_id]:
            raise BadValue(f"Lap {number} is a second {lap.medal} lap of its track.")
        if lap.medal:
            by_track[lap.track_id][lap.medal] = lap.time_ms, lap.inputs
    for medals in by_track.values():
        for better, worse in pairwise(kind for kind in Medal.Kind.values if kind in medals):
            if medals[better][0] >= medals[worse][0]:
                raise BadValue(f"A track's {better} lap must be faster than its {worse} lap.")
    return by_track


def _stored_medals(track_id: str) -> Medals:
    stored = ReferenceMedal.objects.filter(track_id=track_id)
    return {each.kind: (each.time_ms, bytes(each.inputs)) for each in stored}


def _check_not_permanent(event: Event, track_id: str, now: datetime) -> None:
    is_stored = Event.objects.filter(slug=event.slug).exists()
    current = rounds.current_round(event.slug, now) if is_stored else None
    if current and current.is_permanent and current.boards.filter(track_id=track_id).exists():
        raise BadValue(
            f"This would change the medals of the permanent board of {event.slug}. Give the event "
            "a new name, or leave its laps' medals as they were."
        )
