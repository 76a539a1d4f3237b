"""Checks that layouts are sound, and that each race can be finished within the time limit.

Building a track takes milliseconds, and a file may need thousands. So a child process does it.
"""

import subprocess
import sys
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from leaderboard import limits
from leaderboard.boards.catalogue import RANDOM_TRACKS, Catalogue
from leaderboard.events import track_building
from leaderboard.events.changes import Changes
from leaderboard.events.mistakes import Mistakes
from leaderboard.events.toml_lines import KeyPath
from leaderboard.events.track_building import Finding
from leaderboard.infra.caches import Cache
from leaderboard.models import Event
from leaderboard.refusals import Refusal
from trackgen.generate import LONGEST
from trackgen.spec import STOCK_RULES, Spec, StudioLayout, with_rules

_findings: Cache[Finding] = Cache(2 * limits.GAME_RACES)


def check_tracks(changes: Changes, mistakes: Mistakes) -> None:
    """Call it outside any lock first. It remembers what it found, so a second call is quick."""
    layouts = {
        name: changes.catalogue.reusable_spec(name)
        for name, layout in changes.layouts.items()
        if not isinstance(layout, StudioLayout)
    }
    races = list(_races(changes))
    specs = {spec.id: spec for spec in [*layouts.values(), *(spec for *_, spec in races)]}
    if len(specs) > limits.GAME_RACES:
        text = f"It changes more than {limits.GAME_RACES:,} different races. Apply it in parts."
        mistakes.add((), text)
        return
    findings = _examine(specs)
    for name, spec in layouts.items():
        if (found := findings[spec.id]).place:
            mistakes.add(("tracks", name, *found.place), found.problem)
    for place, event, name, spec in races:
        if (found := findings[spec.id]).problem and not found.place:
            mistakes.add(place, f"The track {name} is too long for {event.slug}. {found.problem}")


def _races(changes: Changes) -> Iterator[tuple[KeyPath, Event, str, Spec]]:
    specs: dict[tuple[str, str, int], Spec] = {}
    for edit in changes.events:
        event = edit.event
        for name in event.tracks if edit.cause and not event.ruleset else ():
            if (race := (name, event.vehicle, event.laps)) not in specs:
                specs[race] = _spec(changes.catalogue, *race)
            if specs[race].layout or specs[race].rules_version != STOCK_RULES:
                yield edit.cause, event, name, specs[race]


def _spec(catalogue: Catalogue, name: str, vehicle_name: str, laps: int) -> Spec:
    if name not in RANDOM_TRACKS:
        return catalogue.reusable_spec(name, vehicle_name, laps)
    # A random track does not exist yet, so the longest of its kind stands in for it.
    (kind, _), vehicle = RANDOM_TRACKS[name], catalogue.vehicle(vehicle_name)
    return with_rules(replace(LONGEST[kind], id=f"{kind} {vehicle} {laps}"), vehicle, laps)


def _examine(specs: dict[str, Spec]) -> dict[str, Finding]:
    findings = {track_id: found for track_id in specs if (found := _findings.get(track_id))}
    if new := [spec for spec in specs.values() if spec.id not in findings]:
        for spec, found in zip(new, _in_child_process(new), strict=True):
            findings[spec.id] = _findings.put(spec.id, found)
    return findings


def _in_child_process(specs: list[Spec]) -> list[Finding]:
    try:
        output = subprocess.check_output(
            [sys.executable, "-m", track_building.__name__],
            input=msgspec.json.encode(specs),
            timeout=limits.TRACK_CHECK_SECONDS,
        )
    except subprocess.TimeoutExpired:
        detail = "Checking the tracks took too long, and nothing changed. Apply the file in parts."
        raise Refusal("unavailable", detail) from None
    return msgspec.json.decode(output, type=list[Finding])
