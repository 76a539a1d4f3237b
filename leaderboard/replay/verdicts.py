"""The verdict on a replay."""

from collections.abc import Sequence

import msgspec
import xxhash

from leaderboard.replay.physics import state as at
from leaderboard.rulesets.verdicts import MISSED_CHECKPOINT, NEVER_FINISHED, TIME_DIFFERS, Verdict


def course_salt(course: Sequence[int]) -> int:
    return xxhash.xxh3_64_intdigest(msgspec.json.encode(course))


def conclude(state: list[int], path: memoryview, salt: int, claimed_ms: int | None) -> Verdict:
    """The verdict on the state and the path that `playback.play` left."""
    splits_ms = state[at.SPLITS : at.SPLITS + state[at.SPLIT_COUNT]]
    tick, time_ms = state[at.TICK], state[at.FINISH_MS]
    if time_ms:
        path_hash = xxhash.xxh3_64_intdigest(path[: 2 * tick], salt) - 2**63
        reason = None if claimed_ms in (None, time_ms) else TIME_DIFFERS
        return Verdict(reason, time_ms, splits_ms, tick, path_hash)
    if state[at.MISSED_TICK]:
        return Verdict(MISSED_CHECKPOINT, None, splits_ms, state[at.MISSED_TICK], None)
    return Verdict(NEVER_FINISHED, None, splits_ms, tick, None)
