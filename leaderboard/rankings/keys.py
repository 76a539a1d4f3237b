"""The one sort key of every ranking: the time, then the order in which laps were received."""

LAP_IDS = 2**39  # leaves 24 bits of a signed 64 for a time, enough for ten races of 15 minutes
BAND_MS = 250
BAND = BAND_MS * LAP_IDS
LAST = 2**63 - 1
LONGEST_MS = LAST // LAP_IDS - 1


def sort_key(time_ms: int, lap_id: int) -> int:
    return time_ms * LAP_IDS + lap_id


def time_of(key: int) -> int:
    return key // LAP_IDS


def lap_of(key: int) -> int:
    return key % LAP_IDS


def set_key(race_keys: list[int]) -> int:
    """A set's total is as old as the last of its laps."""
    return sort_key(sum(map(time_of, race_keys)), max(map(lap_of, race_keys)))
