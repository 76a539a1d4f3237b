"""How far round its track a ghost is, judged by its path and its splits alone."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from trackgen.track import AnyTrack, StudioTrack

STUDIO_PROGRESS = 10_000  # at the finish of a track whose length we do not know

Floats = NDArray[np.float64]


def distances(places: Floats) -> Floats:
    """How far along its path each place is."""
    return np.concatenate([[0], np.linalg.norm(np.diff(places, axis=0), axis=1).cumsum()])


def progress_along(driven: Floats, marks: list[int], track: AnyTrack) -> Floats:
    """`marks` index the start, each split and the finish. At those, any two laps agree."""
    progress = np.zeros(len(driven))
    for number, (start, end) in enumerate(pairwise(marks)):
        part = driven[start : end + 1] - driven[start]
        progress[start : end + 1] = number + part / (part[-1] or 1)
    full = STUDIO_PROGRESS if isinstance(track, StudioTrack) else track.laps * track.distance
    return progress / (len(marks) - 1) * full
