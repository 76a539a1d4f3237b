"""Times that a game's own server took, as a ruleset. It replays nothing.

A lap's packed form is its timing: see `timings.py`.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from leaderboard.rulesets.inputs import MAX_TICKS, GivenInputs, Run
from leaderboard.rulesets.interface import DrivenLap, Outline, PackedLap, Ruleset, Trace, Undrivable
from leaderboard.rulesets.likeness import Likeness
from leaderboard.rulesets.trusted.timings import summary_of, unpack_timing
from leaderboard.rulesets.verdicts import Verdict
from trackgen.course import TICKS_PER_SECOND
from trackgen.spec import TRUSTED_RULES
from trackgen.track import AnyTrack

NO_INPUTS = "The game's server times the laps of this track, so Rally takes no `inputs` for it."
# Reading this much of a stored ghost takes about as long as interpreting 1 ms of a built-in lap.
BYTES_PER_COST_MS = 10


class TrustedRuleset(Ruleset):
    version = TRUSTED_RULES
    # These give only the time limit. A ghost counts in its own game's ticks.
    ticks_per_second, max_ticks = TICKS_PER_SECOND, MAX_TICKS
    button_names = ()

    def __init__(self, laps: int, track: Callable[[], AnyTrack]) -> None:
        self.laps, self._track = laps, track

    def pack(self, given: GivenInputs, /) -> NoReturn:
        raise ValueError(NO_INPUTS)

    def unpack(self, packed: bytes) -> list[Run]:
        return []

    def replay_cost_ms(self, packed: bytes, time_ms: int | None = None) -> float:
        return len(packed) / BYTES_PER_COST_MS

    def held_controls(self, packed: bytes) -> list[tuple[int, float, int]]:
        return []

    def judge_one(self, packed: bytes, claimed_ms: int | None) -> Verdict:
        return Verdict(None, None, summary_of(packed).splits_ms, 0, None)

    def has_ghost(self, packed: bytes) -> bool:
        return bool(packed) and bytes(summary_of(packed).ghost) != b"null"

    def trace(self, packed: bytes) -> Trace:
        from leaderboard.rulesets.trusted.ghosts import trace  # Late: it needs numpy.

        return trace(unpack_timing(packed), self._track())

    def states(self, packed: bytes) -> Iterator[dict[str, object]]:
        return iter(())

    def judge(self, laps: Sequence[PackedLap]) -> list[Verdict]:
        return [self.judge_one(*lap) for lap in laps]

    def plan_medals(self) -> dict[str, DrivenLap]:
        return {}

    def drive(self, *, seed: int, skill: float) -> DrivenLap:
        raise Undrivable(f"{self._track().id}: the game's own server times its laps")

    # No trusted board has copy checks, and without fingerprints no lap is compared.

    def outline(self, packed: bytes) -> Outline:
        return None

    def likeness(self, lap: Outline, source: Outline) -> Likeness:
        return Likeness(0, 0, 0)

    def fingerprints(self, packed: bytes, finish_tick: int, seed: int) -> list[int]:
        return []

    def track_hash(self) -> int:
        return 0
