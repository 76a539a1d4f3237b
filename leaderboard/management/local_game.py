"""The tracks that a command can build by itself: from an id, or from a game file."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.management import CommandError
from django.utils import timezone

from leaderboard.boards.catalogue import RANDOM_TRACKS, Catalogue
from leaderboard.boards.ids import RoundBoardId, fold, parse_track_id
from leaderboard.boards.rounds import stock_daily_race
from leaderboard.boards.schedule import local_date, period_start
from leaderboard.events.attachments import Folder
from leaderboard.events.game_file import DailyRules, EventDefinition, read_game_file
from leaderboard.events.mistakes import BadGameFile, nearest
from leaderboard.events.rulesets import check_modules
from leaderboard.events.track_building import examine
from leaderboard.models import Event, Round
from leaderboard.models.events import DAILY
from leaderboard.refusals import Refusal
from trackgen.generate import generate, track_of
from trackgen.rulesets import TRUSTED
from trackgen.spec import Spec, layout_name
from trackgen.track import AnyTrack, Track

_UNSEALED = (
    "Warning: RALLY_SEALED is on, but an id gives the unsealed track. For a sealed day, "
    "give a file saved from /api/v1/tracks/ID."
)
_RANDOM = "Warning: that race has a random track, so a server may have another."
_USE_GAME = "For a track or race of a game file, add --game FILE."


class NoSuchTrack(LookupError):
    """No track of that name can be built here. It may still be the name of a file."""


class LocalGame:
    """A game file, read without a database. With no file, there are only generated tracks."""

    def __init__(self, text: str = "", path: str = "") -> None:
        self.path = path
        with _reporting_mistakes():
            self._file = read_game_file(text, ZoneInfo(settings.RALLY_TIME_ZONE), Folder(path))
            check_modules(self._file.rulesets, self._file.attachments, self._file.mistakes)
            self._file.mistakes.raise_any()
        self._catalogue = Catalogue(self._file.tracks, self._file.vehicles, self._file.rulesets)
        self.files = self._file.attachments.contents

    def races(self) -> dict[str, tuple[EventDefinition, str]]:
        """The event and the track of each race, by a name such as `winter-cup-race1`."""
        return {
            f"{slug}-race{number}": (event, track)
            for slug, event in self._file.events.items()
            for number, track in enumerate(event.tracks, 1)
        }

    def tracks(self) -> dict[str, Track]:
        """Every hand-made layout of Rally's kinds, for the stock truck and one lap."""
        ours = (name for name in self._file.tracks if not self._catalogue.needs_ruleset(name))
        return self._build({name: self._catalogue.reusable_spec(name) for name in ours})

    def track(self, text: str) -> AnyTrack:
        spec = self._spec(text)
        if self.path and spec.kind != "studio":
            self._build({text: spec})
        return track_of(spec)

    def full_id(self, text: str) -> str:
        """The id by which a server knows a race of the file. Any other text stays as it is."""
        race = re.fullmatch("(.+)-race-?[0-9]+", fold(text))
        return f"event-{race[0]}" if race and race[1] in self._file.events else text

    def _build(self, specs: Mapping[str, Spec]) -> dict[str, Track]:
        mistakes = self._file.mistakes
        with _reporting_mistakes():
            for name, spec in specs.items():
                if (found := examine(spec)).place:
                    mistakes.add(("tracks", layout_name(spec), *found.place), found.problem)
                elif found.problem and not spec.ruleset:
                    mistakes.add((), f"{name} is too long. {found.problem}")
            mistakes.raise_any()
        return {name: generate(spec) for name, spec in specs.items()}

    def _spec(self, text: str) -> Spec:
        name = fold(text)
        for own in (name, name.removeprefix("track-")):
            if self._catalogue.needs_ruleset(own):
                hint = nearest(own, [race for race, (_, of) in self.races().items() if of == own])
                raise CommandError(f"{own} needs a ruleset, so name a race that uses it.{hint}")
            if own in self._file.tracks:
                return self._catalogue.reusable_spec(own)
        try:
            found = parse_track_id(self.full_id(text))
        except Refusal as refusal:
            problem = self._not_in_file(text) if self.path else f"{refusal.detail} {_USE_GAME}"
            raise NoSuchTrack(problem) from None
        if isinstance(found, Spec):
            return found
        if isinstance(found, RoundBoardId) and found.event in (DAILY, *self._file.events):
            return self._race_spec(found)
        save = f"Save a server's track with `curl -o track.json URL/api/v1/tracks/{name}`."
        raise NoSuchTrack(
            f"{self._not_in_file(text)} {save}"
            if self.path
            else f"That id alone does not describe its track. {save} {_USE_GAME}"
        )

    def _not_in_file(self, text: str) -> str:
        hint = nearest(text, [*self._file.tracks, *self.races()])
        return f"{self.path} has no track or race of that name.{hint}"

    def _race_spec(self, race: RoundBoardId) -> Spec:
        """What a server with our settings would give that race, if it is not sealed."""
        event, number = self._event(race.event), race.race or 1
        if number > len(event.tracks):
            raise CommandError(f"The last race of {event.slug} is race{len(event.tracks)}.")
        track = event.tracks[number - 1]
        day = period_start(event.repeat, race.day or local_date(event.opens_at or timezone.now()))
        round = Round(event=event, date=day, tracks=event.tracks, is_permanent=event.is_permanent)
        if round.is_daily and settings.RALLY_SEALED:
            print(_UNSEALED, file=sys.stderr)
        elif not round.is_daily and track in RANDOM_TRACKS:
            print(_RANDOM, file=sys.stderr)
        if self._catalogue.needs_ruleset(track) and not event.ruleset:
            raise CommandError(f"{track} needs a ruleset, and {event.slug} has none.")
        try:
            return self._catalogue.race_spec(event, round, number)
        except Refusal:
            lacks_vehicle = event.vehicle and event.vehicle not in self._file.vehicles
            table = f"vehicles.{event.vehicle}" if lacks_vehicle else f"tracks.{track}"
            if event.ruleset not in ("", TRUSTED, *self._file.rulesets):
                table = f"rulesets.{event.ruleset}"
            raise CommandError(f"That race needs [{table}], which {self.path} lacks.") from None

    def _event(self, slug: str) -> Event:
        """It is never saved."""
        if slug == DAILY:
            event = stock_daily_race()
            event.vehicle, event.laps, event.ruleset = self._file.daily or DailyRules()
            return event
        given = self._file.events[slug]
        return Event(
            slug=slug,
            tracks=given.tracks,
            vehicle=given.vehicle,
            laps=given.laps,
            ruleset=given.ruleset,
            repeat=given.repeat,
            opens_at=given.opens,
            closes_at=given.closes,
        )


@contextmanager
def _reporting_mistakes() -> Iterator[None]:
    try:
        yield
    except BadGameFile as bad:
        raise CommandError(bad.detail) from None
