"""The built-in physics and its planner, as a ruleset.

What needs numba is imported by the method that uses it, so that web processes never load it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from leaderboard.replay import ghosts, inputs, interpreted
from leaderboard.replay.physics import state as at
from leaderboard.rulesets.inputs import GivenInputs, Run
from leaderboard.rulesets.interface import DrivenLap, Outline, PackedLap, Ruleset, Trace
from leaderboard.rulesets.likeness import Likeness
from leaderboard.rulesets.verdicts import Verdict
from trackgen.course import GATE_COUNT, STOCK_TICKS, TICKS_PER_SECOND, TUNED_TICKS
from trackgen.spec import STOCK_RULES
from trackgen.track import Track

if TYPE_CHECKING:
    from leaderboard.replay.compiled import Loaded


class BuiltInRuleset(Ruleset):
    """It asks for its track only when it needs one, so taking a lap generates none."""

    ticks_per_second = TICKS_PER_SECOND
    button_names = ("throttle", "brake", "nitro")

    def __init__(self, version: int, laps: int, track: Callable[[], Track]) -> None:
        self.version, self.laps, self._track = version, laps, track
        self.max_ticks = STOCK_TICKS if version == STOCK_RULES else TUNED_TICKS

    def pack(self, given: GivenInputs, /) -> bytes:
        return inputs.pack_inputs(given, self.max_ticks)

    def unpack(self, packed: bytes) -> list[Run]:
        return [*inputs.unpack(packed)]

    def replay_cost_ms(self, packed: bytes, time_ms: int | None = None) -> float:
        return time_ms or inputs.count_ticks(packed) * 1000 / TICKS_PER_SECOND

    def held_controls(self, packed: bytes) -> list[tuple[int, int, int]]:
        return inputs.unpack(packed)

    def judge_one(self, packed: bytes, claimed_ms: int | None) -> Verdict:
        return interpreted.judge(self._track(), [(packed, claimed_ms)])[0]

    def lap_times_ms(self, splits_ms: Sequence[int]) -> list[int]:
        ends = splits_ms and splits_ms[self._gate_count - 1 :: self._gate_count]
        return [end - start for start, end in pairwise([0, *ends])]

    @cached_property
    def _gate_count(self) -> int:
        return self._track().course[GATE_COUNT]

    def trace(self, packed: bytes) -> Trace:
        return ghosts.trace(self._track(), packed)

    def states(self, packed: bytes) -> Iterator[dict[str, object]]:
        for state in interpreted.states(self._track().course, inputs.unpack(packed)):
            fields = {name.lower(): state[place] for name, place in at.FIELDS.items()}
            yield {**fields, "splits": state[at.SPLITS : at.SPLITS + state[at.SPLIT_COUNT]]}

    def judge(self, laps: Sequence[PackedLap]) -> list[Verdict]:
        from leaderboard.replay.compiled import judge_loaded

        return judge_loaded(self._course, laps)

    @cached_property
    def _course(self) -> "Loaded":
        """A worker keeps this for many more boards than it can keep tracks for."""
        from leaderboard.replay.compiled import load

        return load(self._track().course)

    def plan_medals(self) -> dict[str, DrivenLap]:
        from leaderboard.driver.medals import plan

        return plan(self._track())

    def drive(self, *, seed: int, skill: float) -> DrivenLap:
        from leaderboard.driver.laps import drive

        return drive(self._track(), seed=seed, skill=skill)

    def outline(self, packed: bytes) -> Outline:
        from leaderboard.replay.likeness import outline

        return outline(self._track(), packed)

    def likeness(self, lap: Outline, source: Outline) -> Likeness:
        from leaderboard.replay.likeness import likeness

        return likeness(lap, source)

    def fingerprints(self, packed: bytes, finish_tick: int, seed: int) -> list[int]:
        from leaderboard.replay.fingerprints import fingerprints

        return fingerprints(packed, finish_tick, seed)

    def track_hash(self) -> int:
        return self._course.salt
