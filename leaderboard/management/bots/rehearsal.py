"""A lap that a bot has worked out beforehand, to play back in real time."""

from django.core.management import CommandError

from leaderboard.live.messages import Pose
from leaderboard.rulesets.interface import Undrivable
from leaderboard.rulesets.lookup import ruleset_of_track
from trackgen.track import UNITS_PER_CIRCUIT_UNIT, DirtTrack, Track


class Rehearsal:
    def __init__(self, track: Track, seed: int, skill: float) -> None:
        ruleset = ruleset_of_track(track)
        try:
            lap = ruleset.drive(seed=seed, skill=skill)
        except Undrivable as error:
            raise CommandError(error) from error
        packed = ruleset.pack(lap.inputs)
        self._track, self._trace, self.time_ms = track, ruleset.trace(packed), lap.time_ms
        self.body = {"inputs": packed, "time_ms": lap.time_ms, "rules_version": ruleset.version}

    def pose_at(self, elapsed_ms: float) -> Pose:
        """The latest sample by then. After the finish it is the last."""
        path = self._trace
        last = len(path.x) - 1
        index = min(int(last * elapsed_ms / self.time_ms), last)
        tick = min(index * path.interval_ticks, path.ticks)
        height = self._height_at(path.progress[index])
        return Pose(tick, path.x[index], path.y[index], path.heading[index], height)

    def _height_at(self, progress: int) -> float:
        track = self._track
        if isinstance(track, DirtTrack):
            return 0
        point = track.gates[0].point + round(progress / track.distance * len(track.points))
        return track.points[point % len(track.points)][1] * UNITS_PER_CIRCUIT_UNIT
