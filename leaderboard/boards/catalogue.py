"""Turns the names of tracks, vehicles and rulesets, as events and rooms give them, into specs."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec
from django.conf import settings

from leaderboard.boards.ids import parse_circuit
from leaderboard.models import Event, PublishedLayout, PublishedRuleset, PublishedVehicle, Round
from leaderboard.refusals import Refusal
from trackgen import spec as specs
from trackgen.rulesets import TRUSTED, StudioRuleset, Trusted, WebAssembly
from trackgen.spec import Kind, Layout, Spec, StudioLayout
from trackgen.track import Vehicle

RANDOM_SEED = "random-seed"  # for a studio's ruleset
# Tracks that are new in each round: the kind of each, and whether it has hills.
RANDOM_TRACKS: dict[str, tuple[Kind, bool]] = {
    "random-dirt": ("dirt", False),
    "random-circuit": ("circuit", False),
    "random-circuit-hills": ("circuit", True),
    RANDOM_SEED: ("studio", False),
}


class Catalogue(NamedTuple):
    """Layouts, vehicles and rulesets by name: those that are published, or a game file's."""

    layouts: Mapping[str, Layout]
    vehicles: Mapping[str, Vehicle]
    rulesets: Mapping[str, WebAssembly] = {}

    def vehicle(self, name: str) -> Vehicle | None:
        """No name means the stock truck."""
        if name and name not in self.vehicles:
            raise Refusal("not_found", f"No vehicle is published as {name[:40]!r}.")
        return self.vehicles.get(name)

    def ruleset(self, name: str) -> StudioRuleset | None:
        """No name means the built-in physics."""
        if name == TRUSTED:
            return Trusted()
        if name and name not in self.rulesets:
            raise Refusal("not_found", f"No ruleset is published as {name[:40]!r}.")
        return self.rulesets.get(name)

    def needs_ruleset(self, track: str) -> bool:
        return track == RANDOM_SEED or isinstance(self.layouts.get(track), StudioLayout)

    def layout_spec(self, track: str) -> Spec:
        """`track` is the id of a circuit, or the name of a layout. Its rules are yet to be set."""
        layout = self.layouts.get(track)
        plain = specs.hand_made_spec(track, layout) if layout else parse_circuit(track)
        if plain is None:
            raise Refusal("not_found", f"No track is published as {track[:40]!r}.")
        return plain

    def reusable_spec(
        self, track: str, vehicle: str = "", laps: int = 1, ruleset: str = ""
    ) -> Spec:
        # Rally needs to know nothing of a level whose laps the game's server times.
        is_level = ruleset == TRUSTED and track not in self.layouts and not parse_circuit(track)
        plain = specs.hand_made_spec(track, StudioLayout()) if is_level else self.layout_spec(track)
        if plain.kind == "studio" and not ruleset:
            raise Refusal("not_found", f"The track {track!r} can only be raced with a ruleset.")
        return specs.reusable_spec(plain, self.vehicle(vehicle), laps, self.ruleset(ruleset))

    def race_spec(self, event: Event, round: Round, race: int) -> Spec:
        """The track of a round's race, which is numbered from 1."""
        name = event.tracks[race - 1]
        if name not in RANDOM_TRACKS:
            return self.reusable_spec(name, event.vehicle, event.laps, event.ruleset)
        kind, hills = RANDOM_TRACKS[name]
        plain = random_spec(round, race, kind, hills=hills, surfaces=settings.RALLY_SURFACES)
        vehicle, ruleset = self.vehicle(event.vehicle), self.ruleset(event.ruleset)
        return specs.with_rules(plain, vehicle, event.laps, ruleset)


def random_spec(round: Round, race: int, kind: Kind, *, hills: bool, surfaces: bool) -> Spec:
    """The track that is new in this race. Only dirt has surfaces, and only a circuit hills."""
    if round.is_daily:
        return specs.daily_spec(round.date, race, surfaces=surfaces, secret=round.secret)
    seed = specs.round_seed(round.event_id, round.date, race, round.secret)
    ground = {"surfaces": surfaces} if kind == "dirt" else {"hills": hills}
    return specs.seeded_spec(round.race_names[race - 1], kind, seed, **ground)


def published(
    tracks: Collection[str] = (), vehicles: Collection[str] = (), rulesets: Collection[str] = ()
) -> Catalogue:
    """Those of these names that are published."""
    layouts = PublishedLayout.objects.filter(name__in=_storable(tracks) - RANDOM_TRACKS.keys())
    return Catalogue(
        {each.name: msgspec.convert(each.layout, Layout) for each in layouts},
        {
            each.name: msgspec.convert(each.handling, Vehicle)
            for each in PublishedVehicle.objects.filter(name__in=_storable(vehicles))
        },
        {
            each.name: msgspec.convert(each.ruleset, WebAssembly)
            for each in PublishedRuleset.objects.filter(name__in=_storable(rulesets))
        },
    )


def _storable(names: Collection[str]) -> set[str]:
    return {name for name in names if name and name.isprintable()}
