"""Chooses the ruleset of a track. This is the only module that knows which rulesets there are."""

from functools import lru_cache, partial
from importlib import import_module

from leaderboard.rulesets.builtin import BuiltInRuleset
from leaderboard.rulesets.interface import ReadFile, Ruleset
from leaderboard.rulesets.trusted.ruleset import TrustedRuleset
from leaderboard.rulesets.webassembly.bounds import check_bounds
from leaderboard.rulesets.webassembly.ruleset import WebAssemblyRuleset
from trackgen.generate import generate, track_of
from trackgen.rulesets import File, Trusted, WebAssembly
from trackgen.spec import Spec
from trackgen.track import AnyTrack, StudioTrack


def _no_files(file: File) -> bytes:
    raise FileNotFoundError(file.sha256)


@lru_cache(maxsize=2048)
def ruleset_for(spec: Spec, read_file: ReadFile = _no_files) -> Ruleset:
    if isinstance(spec.ruleset, WebAssembly):
        return WebAssemblyRuleset(spec.ruleset, spec.laps, partial(track_of, spec), read_file)
    if isinstance(spec.ruleset, Trusted):
        return TrustedRuleset(spec.laps, partial(track_of, spec))
    return BuiltInRuleset(spec.rules_version, spec.laps, partial(generate, spec))


def ruleset_of_track(track: AnyTrack, read_file: ReadFile = _no_files) -> Ruleset:
    """For a track from a file or a server, whose spec is not known."""
    if isinstance(track.ruleset, WebAssembly):
        return WebAssemblyRuleset(track.ruleset, track.laps, lambda: track, read_file)
    if isinstance(track.ruleset, Trusted):
        return TrustedRuleset(track.laps, lambda: track)
    assert not isinstance(track, StudioTrack)
    return BuiltInRuleset(track.rules_version, track.laps, lambda: track)


def check_outside_ruleset(track: AnyTrack, read_file: ReadFile) -> None:
    """Raise ValueError unless a track from outside has a module that a server would accept."""
    if isinstance(rules := track.ruleset, WebAssembly):
        # Late: it loads wasmtime.
        from leaderboard.rulesets.webassembly.checking import problems_of

        check_bounds(rules, track.file if isinstance(track, StudioTrack) else None)
        if problems := problems_of(read_file(rules.module), len(rules.controls)):
            raise ValueError(f"Its module cannot be a ruleset. {problems[0]}")


def warm_up() -> None:
    """Loads the compiled physics, which checks itself against golden laps."""
    import_module("leaderboard.replay.compiled")
