"""The track of a new room."""

from datetime import datetime

from leaderboard.boards import catalogue
from leaderboard.boards.cpu_budget import CpuBudget
from leaderboard.boards.ids import fold, parse_circuit
from leaderboard.boards.lookup import find_track
from leaderboard.refusals import Refusal
from trackgen.generate import check_generated_length
from trackgen.rulesets import Trusted
from trackgen.spec import TUNED_RULES, Spec, reusable_spec
from trackgen.track import StudioTrack, Vehicle
from trackgen.vehicles import check_length


def reusable_track(text: str, now: datetime) -> Spec:
    """By a published name or any id, unless the track is one whose laps become public."""
    if circuit := parse_circuit(text):
        return circuit
    name = fold(text[:80])
    published = catalogue.published([name])
    if published.layouts:
        return published.layout_spec(name)
    try:
        spec, _ = find_track(text, now)
    except Refusal as refusal:
        if refusal.code != "not_open_yet":
            raise
    else:
        if spec.layout or isinstance(spec.seed, int):
            return spec
    raise Refusal(
        "malformed",
        "A room's `track` is a circuit, such as circuit-777, or a published track. A daily or "
        "`random-` track belongs to its round.",
    )


def with_choices(spec: Spec, vehicle: str | None, laps: int | None, ruleset: str | None) -> Spec:
    """What is None stays as the track has it. An empty name means Rally's truck or physics."""
    handling, rules = spec.vehicle, spec.ruleset
    if ruleset is not None:
        name = fold(ruleset)
        rules = catalogue.published(rulesets=[name]).ruleset(name)
    if isinstance(rules, Trusted):
        detail = "A room takes laps from its players, so it cannot have trusted times."
        raise Refusal("malformed", f"{detail} Give the players an event of their own.")
    if rules and vehicle and vehicle.strip():
        raise Refusal(
            "malformed", "A `vehicle` is for Rally's physics, and this room has a ruleset."
        )
    if spec.kind == "studio" and not rules:
        raise Refusal("malformed", "That track is the game's own, so the room needs a `ruleset`.")
    if vehicle is not None:
        name = fold(vehicle)
        handling = catalogue.published(vehicles=[name]).vehicle(name)
    return reusable_spec(spec, handling, laps or spec.laps, rules)


def checked(spec: Spec, budget: CpuBudget) -> Spec:
    """Refuses a race that could not be finished in time, on this circuit or a rematch's."""
    try:
        if spec.layout and not spec.ruleset:
            track = budget.track(spec)
            assert not isinstance(track, StudioTrack)
            check_length(track)
        elif spec.rules_version == TUNED_RULES:
            check_generated_length(spec.kind, spec.vehicle or Vehicle(), spec.laps)
    except ValueError as error:
        raise Refusal("malformed", f"That race would be too long. {error}") from None
    return spec
