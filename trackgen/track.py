"""A track as clients get it. Lengths are dirt units, and y grows southward, unless stated."""

from typing import Literal

import msgspec

from trackgen.rulesets import File, StudioRuleset

Surface = Literal["dirt", "tarmac", "gravel", "mud", "ice"]
Difficulty = Literal["easy", "medium", "hard"]

TILE_UNITS = 360
MASK_CELLS = 16
NORTH, EAST, SOUTH, WEST = 1, 2, 4, 8
LINKS = {(0, -1): NORTH, (1, 0): EAST, (0, 1): SOUTH, (-1, 0): WEST}
FORWARD_LENGTH = 4096
UNITS_PER_CIRCUIT_UNIT = 10
STOCK = 1000  # each of the stock truck's handling numbers
VERGE = 5  # circuit units from the edge of the road to the barrier


class Pose(msgspec.Struct, frozen=True):
    """A place, and the forward direction there as a vector of length 4096."""

    x: int
    y: int
    dx: int
    dy: int


class Tile(msgspec.Struct, frozen=True):
    """A cell of the loop. Its code sums its links: north 1, east 2, south 4, west 8."""

    x: int
    y: int
    code: int
    surface: Surface


class Gate(Pose, frozen=True):
    """A line across a circuit's road, through the sample `points[point]`."""

    point: int


class Vehicle(msgspec.Struct, frozen=True):
    """Handling, in thousandths of the stock truck's."""

    thrust: int = STOCK
    grip: int = STOCK
    drag: int = STOCK
    steering: int = STOCK
    nitro: int = STOCK


class BaseTrack(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    id: str
    seed: str | int
    rules_version: int
    distance: int
    checkpoint_count: int
    difficulty: Difficulty
    bounds: tuple[int, int, int, int]  # west, north, east, south; padded
    grid: list[Pose]
    course: list[int]  # all that the physics reads
    laps: int = 1  # `distance` is that of one
    vehicle: Vehicle | None = None  # on every rules 2 track
    ruleset: StudioRuleset | None = None  # in place of the built-in physics


class DirtTrack(BaseTrack, frozen=True, kw_only=True, tag="dirt"):
    """A loop of tiles. They are in driving order, and the first lies just past the line."""

    tiles: list[Tile]
    mask_set: int
    start_line: Pose
    checkpoint: Pose  # the one at half way
    checkpoints: list[Pose] | msgspec.UnsetType = msgspec.UNSET  # all, if there are more than that

    @property
    def gates(self) -> list[Pose]:
        """The line, and then each checkpoint in driving order."""
        return [self.start_line, *(self.checkpoints or [self.checkpoint])]


class CircuitTrack(BaseTrack, frozen=True, kw_only=True, tag="circuit"):
    """A closed ribbon of road. Points, tangents and the half-width are in circuit units."""

    points: list[tuple[float, float, float]]  # x, height, z
    tangents: list[tuple[float, float]]
    half_width: float
    hills: bool
    gates: list[Gate]
    bridge: tuple[int, int] | None  # the first and last point of the arm on top, if roads cross
    tunnel: tuple[int, int] | None


class StudioTrack(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind", tag="studio"):
    """A track that only its ruleset understands: a file of the studio's, or only a seed."""

    id: str
    seed: int
    rules_version: int
    laps: int
    ruleset: StudioRuleset
    file: File | None


Track = DirtTrack | CircuitTrack  # those that Rally can draw
AnyTrack = Track | StudioTrack
