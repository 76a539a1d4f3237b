"""A studio's module, as a ruleset.

What needs wasmtime or numpy is imported by the method that uses it, so taking a lap loads neither.
"""

import struct
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import ceil
from threading import Lock
from typing import TYPE_CHECKING, Any

import msgspec
import xxhash
from cachetools import LRUCache, cached

from leaderboard.rulesets import verdicts
from leaderboard.rulesets.inputs import MAX_STEER, GivenInputs, Run
from leaderboard.rulesets.interface import (
    DrivenLap,
    Outline,
    PackedLap,
    ReadFile,
    Ruleset,
    Trace,
    Undrivable,
)
from leaderboard.rulesets.likeness import Likeness
from leaderboard.rulesets.verdicts import Verdict
from leaderboard.rulesets.webassembly import bounds
from leaderboard.rulesets.webassembly.packing import Packing
from trackgen.rulesets import File, WebAssembly
from trackgen.spec import WEBASSEMBLY_RULES
from trackgen.track import AnyTrack, StudioTrack

if TYPE_CHECKING:
    from leaderboard.rulesets.webassembly.host import Playback

# Burning one stretch's fuel takes about as long as interpreting this much of a built-in lap.
STRETCH_COST_MS = 150_000
KEPT_TRACK_BYTES = 32 * 2**20


class WebAssemblyRuleset(Ruleset):
    version = WEBASSEMBLY_RULES

    def __init__(
        self, rules: WebAssembly, laps: int, track: Callable[[], AnyTrack], read_file: ReadFile
    ) -> None:
        self._rules, self.laps, self._track, self._read_file = rules, laps, track, read_file
        self.ticks_per_second, self.max_ticks = rules.tick_rate, rules.max_ticks
        self.button_names = tuple(each.name for each in rules.controls[1:])
        self.queue = 1 + int(rules.module.sha256[:7], 16)
        self._packing = Packing(rules.controls, rules.max_ticks)

    def inputs_type(self) -> Any:
        return self._packing.runs_type | str

    def files(self) -> list[File]:
        return [self._rules.module, *filter(None, [self._track_file])]

    def pack(self, given: GivenInputs, /) -> bytes:
        return self._packing.pack(given)

    def unpack(self, packed: bytes) -> list[Run]:
        return self._packing.unpack(packed)

    def driven_ms(self, packed: bytes, time_ms: int) -> int:
        return min(time_ms, self._packing.count_ticks(packed) * 1000 // self.ticks_per_second)

    def replay_cost_ms(self, packed: bytes, time_ms: int | None = None) -> float:
        ticks = self._packing.count_ticks(packed)
        if time_ms:
            ticks = min(ticks, (time_ms + 1) * self.ticks_per_second // 1000 + 1)
        return ceil(ticks / bounds.STRETCH_TICKS) * STRETCH_COST_MS

    def held_controls(self, packed: bytes) -> list[tuple[int, float, int]]:
        """The first control is drawn as steering, and each other as held when off its rest."""
        first, *others = self._rules.controls
        middle, scale = (first.min + first.max) / 2, 2 * MAX_STEER / (first.max - first.min or 1)
        rests = [min(max(0, each.min), each.max) for each in others]
        return [
            (
                ticks,
                round((steer - middle) * scale, 2),
                sum((value != rests[bit]) << bit for bit, value in enumerate(values)),
            )
            for ticks, steer, *values in self.unpack(packed)
        ]

    def judge_one(self, packed: bytes, claimed_ms: int | None) -> Verdict:
        return self._verdict(self._play(packed), claimed_ms)

    def trace(self, packed: bytes) -> Trace:
        from leaderboard.rulesets.webassembly.ghosts import trace

        track, playback = self._track(), self._play(packed)
        return trace(playback, self._verdict(playback, None), self.ticks_per_second, track)

    def states(self, packed: bytes) -> Iterator[dict[str, object]]:
        from leaderboard.rulesets.webassembly.ghosts import states

        return states(self._play(packed))

    def judge(self, laps: Sequence[PackedLap]) -> list[Verdict]:
        return [self.judge_one(*lap) for lap in laps]

    def plan_medals(self) -> dict[str, DrivenLap]:
        return {}

    def drive(self, *, seed: int, skill: float) -> DrivenLap:
        raise Undrivable(f"{self._track().id}: it knows only Rally's own physics")

    def outline(self, packed: bytes) -> Outline:
        from leaderboard.rulesets.webassembly.ghosts import poses_of
        from leaderboard.rulesets.webassembly.likeness import outline

        return outline(self._packing, packed, poses_of(self._play(packed)), self.laps)

    def likeness(self, lap: Outline, source: Outline) -> Likeness:
        from leaderboard.rulesets.webassembly.likeness import likeness

        return likeness(lap, source)

    def fingerprints(self, packed: bytes, finish_tick: int, seed: int) -> list[int]:
        from leaderboard.rulesets.webassembly.likeness import fingerprints

        return fingerprints(self._packing, packed, finish_tick, seed)

    def track_hash(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        track = self._track()
        given = (
            (track.file and track.file.sha256) if isinstance(track, StudioTrack) else track.course
        )
        return xxhash.xxh3_64_intdigest(
            msgspec.json.encode([self._rules.module.sha256, self._seed, given])
        )

    @cached_property
    def _seed(self) -> int:
        return int(self._track().seed)

    @property
    def _track_file(self) -> File | None:
        track = self._track()
        return track.file if isinstance(track, StudioTrack) else None

    # Thousands of rulesets may be cached, so none of them keeps its track's bytes.
    @cached(
        LRUCache(KEPT_TRACK_BYTES, lambda content: 1024 + len(content or b"")),
        key=lambda self: self.track_hash(),
        lock=Lock(),
    )
    def _track_bytes(self) -> bytes | None:
        track = self._track()
        if isinstance(track, StudioTrack):
            return self._read_file(track.file) if track.file else None
        return struct.pack(f"<{len(track.course)}i", *track.course)

    def _play(self, packed: bytes) -> "Playback":
        from leaderboard.rulesets.webassembly import host

        program, runs = (
            host.program_of(self._rules.module, self._read_file),
            self._packing.count_runs(packed),
        )
        return host.play(
            program, self._rules.controls, self._seed, self._track_bytes(), packed, runs
        )

    def _verdict(self, playback: "Playback", claimed_ms: int | None) -> Verdict:
        tick, time_ms, rate = playback.tick, playback.result, self.ticks_per_second
        splits_ms = [each * 1000 // rate for each in playback.split_ticks]
        if playback.fault or time_ms <= 0:
            reason = playback.fault or (verdicts.VOID if time_ms else verdicts.NEVER_FINISHED)
            return Verdict(reason, None, splits_ms, tick, None)
        if not (tick - 1) * 1000 // rate <= time_ms <= self.max_ticks * 1000 // rate:
            return Verdict(verdicts.IMPOSSIBLE_TIME, None, splits_ms, tick, None)
        path_hash = xxhash.xxh3_64_intdigest(playback.poses, self._hash ^ time_ms) - 2**63
        differs = None if claimed_ms in (None, time_ms) else verdicts.TIME_DIFFERS
        return Verdict(differs, time_ms, [*splits_ms, time_ms], tick, path_hash)
