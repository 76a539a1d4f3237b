"""Replay at machine speed. This is the only module that imports numba.

Importing it loads the compiled physics from numba's disk cache (under NUMBA_CACHE_DIR, if set),
or compiles it, and then checks it on a known lap.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from functools import cache
from threading import Lock
from types import ModuleType
from typing import Any, NamedTuple

import numba
import numpy as np
import xxhash
from cachetools import LRUCache, cached
from numba.core import cgutils, types
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from leaderboard.replay import golden, inputs, playback
from leaderboard.replay.physics import circuit, dirt, gates, tick, truck
from leaderboard.replay.physics import state as at
from leaderboard.replay.playback import path_size, play
from leaderboard.replay.verdicts import conclude, course_salt
from leaderboard.rulesets import inputs as bounds
from leaderboard.rulesets.interface import PackedLap
from leaderboard.rulesets.verdicts import Verdict
from trackgen import course as layout
from trackgen import handling, spec
from trackgen import track as shapes
from trackgen.course_checking import check_course
from trackgen.track import Track

CACHED_COURSES = 128
PHYSICS = (layout, at, truck, dirt, circuit, gates, tick)

# Kernels allocate nothing, so they need no reference counts, and they never divide by zero.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def _pointer(_context: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), emit  # type: ignore[no-untyped-call]


def _local_state(_context: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        field = context.get_value_type(types.int64)
        return cgutils.alloca_once(builder, field, at.STATE_SIZE)  # type: ignore[no-untyped-call]

    return types.CPointer(types.int64)(), emit  # type: ignore[no-untyped-call]


# For use inside kernels. Indexing a bare pointer skips numba's test for a negative index, and a
# state on the stack, which nothing else can point to, is kept in registers.
pointer: Any = intrinsic(_pointer)
local_state: Any = intrinsic(_local_state)


@cache
def _admit(module: ModuleType) -> None:
    """Let kernels call the module's functions, which stay plain Python for everyone else."""
    for function in vars(module).values():
        if inspect.isfunction(function) and function.__module__ == module.__name__:
            register_jitable(forceinline=True, **OPTIONS)(function)


def kernel(*modules: ModuleType) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a function that calls into the physics and `modules`. It runs without the GIL."""

    def compile_lazily(function: Callable[..., Any]) -> Callable[..., Any]:
        for module in (*PHYSICS, *modules):
            _admit(module)
        # numba watches only the function's own file, but names its cache after the function.
        used = sys.modules[__name__], shapes, handling, spec, inputs, bounds, *PHYSICS, *modules
        sources = map(inspect.getsource, used)
        function.__qualname__ += "_" + xxhash.xxh3_64_hexdigest("".join(sources).encode())
        compiled: Callable[..., Any] = numba.njit(cache=True, nogil=True, **OPTIONS)(function)
        return compiled

    return compile_lazily


@kernel(playback)
def _play(
    result: NDArray[np.int64],
    course: NDArray[np.int64],
    packed: NDArray[np.uint8],
    runs: int,
    path: NDArray[np.int64],
) -> int:
    """Fills `result` with the state up to its last split, and returns how long that is."""
    state = local_state()
    play(state, pointer(course), pointer(packed), runs, pointer(path))
    size: int = at.SPLITS + state[at.SPLIT_COUNT]
    for field in range(size):
        result[field] = state[field]
    return size


class Loaded(NamedTuple):
    """A course that is safe to run. It takes a tenth of the memory of its track."""

    array: NDArray[np.int64]
    salt: int
    path_size: int


def load(course: list[int]) -> Loaded:
    return _load(course)[1]


# An entry holds its course, so that the course's id cannot be used again while it is cached.
@cached(LRUCache(CACHED_COURSES), key=id, lock=Lock())
def _load(course: list[int]) -> tuple[list[int], Loaded]:
    check_course(course)
    return course, Loaded(np.array(course, np.int64), course_salt(course), path_size(course))


def judge(track: Track, laps: Sequence[PackedLap]) -> list[Verdict]:
    """A verdict for each lap, given as its packed inputs and its claimed time, if any."""
    return judge_loaded(load(track.course), laps)


def judge_loaded(course: Loaded, laps: Sequence[PackedLap]) -> list[Verdict]:
    state, path = np.empty(at.STATE_SIZE, np.int64), np.empty(course.path_size, np.int64)
    view = path.data
    verdicts = []
    for packed, claimed_ms in laps:
        raw, runs = np.frombuffer(packed, np.uint8), inputs.count_runs(packed)
        size = _play(state, course.array, raw, runs, path)
        verdicts.append(conclude(state[:size].tolist(), view, course.salt, claimed_ms))
    return verdicts


def _check_golden_laps() -> None:
    for lap in golden.laps():
        [verdict] = judge_loaded(load(lap.course), [(inputs.pack(lap.inputs), lap.time_ms)])
        if verdict.reason:
            raise RuntimeError(
                f"The compiled physics fails its known lap on {lap.track}: {verdict}. "
                "Either the rules have changed, or numba's cache is damaged and should be deleted."
            )


_check_golden_laps()
