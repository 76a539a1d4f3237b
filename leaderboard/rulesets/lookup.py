"""Chooses the ruleset of a track. This is the only module that knows which rulesets there are."""

from functools import lru_cache, partial
from importlib import import_module

from leaderboard.rulesets.builtin import BuiltInRuleset
from leaderboard.rulesets.interface import Ruleset
from trackgen.generate import generate
from trackgen.spec import Spec
from trackgen.track import Track


@lru_cache(maxsize=2048)
def ruleset_for(spec: Spec) -> Ruleset:
    return BuiltInRuleset(spec.rules_version, spec.laps, partial(generate, spec))


def ruleset_of_track(track: Track) -> Ruleset:
    """For a track from a file or a server, whose spec is not known."""
    return BuiltInRuleset(track.rules_version, track.laps, lambda: track)


def warm_up() -> None:
    """Loads the compiled physics, which checks itself against golden laps."""
    import_module("leaderboard.replay.compiled")
