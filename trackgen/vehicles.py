"""Gives a layout its vehicle and number of laps, and checks that they suit it."""

from collections.abc import Iterator
from math import ceil, hypot, inf, pi, sqrt

from msgspec.structs import asdict, astuple, replace

from trackgen import course as layout
from trackgen import handling
from trackgen.course import SURFACES, TICKS_PER_SECOND, tick_limit
from trackgen.dirt.loop import STRAIGHTS
from trackgen.handling import ONE
from trackgen.spec import MAX_LAPS, TUNED_RULES
from trackgen.track import FORWARD_LENGTH, STOCK, TILE_UNITS, DirtTrack, Track, Vehicle

# In thousandths of the stock truck's. tests/replay/test_vehicles.py tries every corner of them.
RANGES = {
    "thrust": (500, 2000),
    "grip": (500, 2000),
    "drag": (500, 2000),
    "steering": (500, 2000),
    "nitro": (0, 2000),
}
SLACK = 1.25  # A lap this many times as long as a steady one must still end within the time limit.
_STEP_TICKS = 8

Piece = tuple[float, float, int, float]  # of road: its length, radius, surface and slope


def tuned(track: Track, vehicle: Vehicle, laps: int) -> Track:
    """The rules 2 track on the layout of a rules 1 track."""
    check_tuning(vehicle, laps)
    ground, *rest = track.course
    course = [ground + 2 * len(track.course), *rest, laps, *astuple(vehicle)]
    return replace(track, rules_version=TUNED_RULES, course=course, vehicle=vehicle, laps=laps)


def check_tuning(vehicle: Vehicle, laps: int) -> None:
    check_vehicle(vehicle)
    if not 1 <= laps <= MAX_LAPS:
        raise ValueError(f"A track has 1 to {MAX_LAPS} laps, not {laps}.")


def check_vehicle(vehicle: Vehicle) -> None:
    for name, value in asdict(vehicle).items():
        least, most = RANGES[name]
        if not least <= value <= most:
            raise ValueError(
                f"A vehicle's {name} runs from {least / STOCK:g} to {most / STOCK:g} times the "
                f"stock truck's, not {value / STOCK:g}."
            )


def check_length(track: Track) -> None:
    """Raise ValueError unless a newcomer can finish within the time limit."""
    limit, needed = tick_limit(track.course), SLACK * steady_ticks(track)
    if needed > limit:
        minute = 60 * TICKS_PER_SECOND
        advice = "fewer laps, a shorter track" if track.laps > 1 else "a shorter track"
        raise ValueError(
            f"A newcomer would need up to {ceil(needed / minute)} minutes to finish, and the limit "
            f"is {limit // minute}. Use {advice} or a faster vehicle."
        )


def steady_ticks(track: Track) -> int:
    """About how long the track takes down the middle of the road, without nitro."""
    vehicle = track.vehicle or Vehicle()
    yaw = handling.FULL_LOCK_YAW * vehicle.steering / STOCK
    ticks, speed, to_go = 0, 0.0, 0.0
    for length, radius, surface, slope in _pieces(track):
        thrust = handling.THRUST[surface] * vehicle.thrust / STOCK - slope * handling.GRAVITY
        drag = handling.DRAG[surface] * vehicle.drag / STOCK
        hold = handling.HOLD[surface] * vehicle.grip / STOCK
        limit = min(handling.LIMITER_SPEED / ONE, sqrt(hold / ONE * radius), yaw * radius)
        to_go += length
        while to_go > 0 and ticks < 10 * layout.TUNED_TICKS:  # A slope may be too steep to climb.
            speed = min(limit, speed + (thrust - speed * drag) / ONE * _STEP_TICKS)
            to_go -= speed * _STEP_TICKS
            ticks += _STEP_TICKS
    return ticks * track.laps


def _pieces(track: Track) -> Iterator[Piece]:
    if isinstance(track, DirtTrack):
        for tile in track.tiles:
            surface, half = SURFACES.index(tile.surface), TILE_UNITS / 2
            is_straight = tile.code in STRAIGHTS
            yield (
                (TILE_UNITS, inf, surface, 0) if is_straight else (half * pi / 2, half, surface, 0)
            )
        return
    course, size = track.course, layout.RECORD_SIZE
    starts = range(course[layout.BODY], layout.layout_size(course), size)
    points = [course[start : start + size] for start in starts]
    for before, (x, y, dx, dy, slope) in zip([points[-1], *points], points, strict=False):
        length = hypot(x - before[layout.POSE_X], y - before[layout.POSE_Y])
        turn = hypot(dx - before[layout.POSE_DX], dy - before[layout.POSE_DY]) / FORWARD_LENGTH
        yield length, length / turn if turn else inf, handling.TARMAC, slope / FORWARD_LENGTH
