"""What the rest of Rally may ask of a ruleset."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import msgspec

from leaderboard.rulesets.inputs import GivenInputs, Inputs, Run
from leaderboard.rulesets.likeness import Likeness
from leaderboard.rulesets.timed_by import TimedBy
from leaderboard.rulesets.verdicts import Verdict
from trackgen.rulesets import File

PackedLap = tuple[bytes, int | None]  # packed inputs, and the time claimed, if any
ReadFile = Callable[[File], bytes]  # gives the content of a module or of a studio's track
MAIN_QUEUE = 0
Outline = Any  # what a ruleset keeps of a lap in order to compare it; only that ruleset reads it


class Trace(msgspec.Struct, frozen=True):
    """Sample i is at tick `i * interval_ticks`, except that the last is always at `ticks`.

    Lengths are dirt units, 10 to a circuit unit, or a module's own. `heading` is in degrees
    clockwise from east.
    """

    interval_ticks: int
    ticks: int  # to the finish, or to the end of inputs that never reach it
    time_ms: int | None  # of the finish, if there is one
    splits_ms: list[int]  # cumulative, at each gate reached
    x: list[float]
    y: list[float]
    heading: list[int]  # 0 to 359
    progress: list[int]  # along the road: negative on the grid, laps x distance at the finish
    height: list[float] | msgspec.UnsetType = msgspec.UNSET  # only of a lap in a studio's game
    timed_by: TimedBy = msgspec.UNSET


class DrivenLap(msgspec.Struct, frozen=True):
    """A lap that counts, in the shape that the API takes."""

    inputs: list[Run]
    time_ms: int


class Undrivable(ValueError):
    """No bot can get round. No generated track does this, but an edited one may."""

    def __init__(self, track_id: str) -> None:
        super().__init__(f"The driver cannot find its way round {track_id}.")


class Ruleset(ABC):
    """The rules of one track. Making one is cheap, and threads may share it.

    The methods under "For workers" may load a compiler, so a web process must not call them.
    """

    version: int
    laps: int
    ticks_per_second: int
    max_ticks: int
    button_names: tuple[str, ...]
    queue = MAIN_QUEUE  # in which its laps await their verdicts

    def inputs_type(self) -> Any:
        """What `pack` takes, as msgspec checks it."""
        return Inputs

    def files(self) -> list[File]:
        """Those that judging a lap reads."""
        return []

    def driven_ms(self, packed: bytes, time_ms: int) -> int:
        """How long a lap of that time must have taken to drive, which leaves out any penalty."""
        return time_ms

    def check_time(self, time_ms: float | None) -> None:
        """Raise ValueError if a claimed time is past the limit."""
        if time_ms and time_ms > (most := self.max_ticks * 1000 // self.ticks_per_second):
            raise ValueError(f"`time_ms` is {time_ms:.0f}, and a lap takes at most {most}.")

    @abstractmethod
    def pack(self, inputs: GivenInputs, /) -> bytes:
        """The stored form, equal for equal inputs. Those that break a rule are a ValueError."""

    @abstractmethod
    def unpack(self, packed: bytes) -> list[Run]: ...

    @abstractmethod
    def replay_cost_ms(self, packed: bytes, time_ms: int | None = None) -> float:
        """The most that `judge_one` or `trace` costs, as the length of as costly a built-in lap.

        Give `time_ms` only if the lap is known to take that long.
        """

    @abstractmethod
    def held_controls(self, packed: bytes) -> Sequence[tuple[int, float, int]]:
        """Runs for drawing: ticks, steering from -8 to 8, and a bit for each of `button_names`."""

    @abstractmethod
    def judge_one(self, packed: bytes, claimed_ms: int | None) -> Verdict:
        """The verdict that `judge` gives, in any process, although it may take far longer."""

    def lap_times_ms(self, splits_ms: Sequence[int]) -> list[int]:
        """How long each complete time round the track took.

        A studio's game does not say where one ends, so each must have the same number of splits.
        """
        each, uneven = divmod(len(splits_ms), self.laps)
        ends = splits_ms[each - 1 :: each] if each and not uneven else []
        return [end - start for start, end in pairwise([0, *ends])]

    def has_ghost(self, packed: bytes) -> bool:
        """Whether `trace` takes it. A deleted player's laps are empty."""
        return bool(packed)

    @abstractmethod
    def trace(self, packed: bytes) -> Trace: ...

    @abstractmethod
    def states(self, packed: bytes) -> Iterator[dict[str, object]]:
        """The state at the start and after each tick, by name, for checking a port."""

    # For workers

    @abstractmethod
    def judge(self, laps: Sequence[PackedLap]) -> list[Verdict]: ...

    @abstractmethod
    def plan_medals(self) -> dict[str, DrivenLap]:
        """The lap of each medal, always the same. A ruleset that has no planner gives none."""

    @abstractmethod
    def drive(self, *, seed: int, skill: float) -> DrivenLap:
        """A bot's lap, the same for the same arguments, or `Undrivable`. Skill runs from 0 to 1."""

    @abstractmethod
    def outline(self, packed: bytes) -> Outline: ...

    @abstractmethod
    def likeness(self, lap: Outline, source: Outline) -> Likeness: ...

    @abstractmethod
    def fingerprints(self, packed: bytes, finish_tick: int, seed: int) -> list[int]:
        """A few numbers that a lap shares with most copies of it. Without any, none is sought."""

    @abstractmethod
    def track_hash(self) -> int:
        """Equal for two tracks on which the same inputs drive the same lap."""
