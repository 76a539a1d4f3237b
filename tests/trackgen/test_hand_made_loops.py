import random
from datetime import date, timedelta
from itertools import product

import msgspec
import pytest
from msgspec.structs import replace

from leaderboard.driver.laps import drive
from leaderboard.replay import compiled
from leaderboard.replay.inputs import pack
from leaderboard.replay.physics.dirt import FIRST_WALL, probe
from leaderboard.replay.physics.state import ONE
from tests.trackgen.layouts import HAIRPINS, QUARRY, build, comb
from trackgen import course, layouts, outside
from trackgen.generate import generate
from trackgen.layouts import BadLayout
from trackgen.spec import TileLoop, daily_spec
from trackgen.track import LINKS

CELLS = QUARRY.cells
PLUS = (
    (1, 0),
    (2, 0),
    (2, 1),
    (3, 1),
    (3, 2),
    (2, 2),
    (2, 3),
    (1, 3),
    (1, 2),
    (0, 2),
    (0, 1),
    (1, 1),
)
LONG = (*((x, 0) for x in range(51)), *((x, 1) for x in range(50, -1, -1)))


def cells_of(track):
    return tuple((tile.x, tile.y) for tile in track.tiles)


def unnamed(track):
    return replace(track, id="", seed="")


def random_layout(chance):
    """A walk that stops once it is next to its start. Now and then it takes a used cell."""
    cells = [(chance.randint(-60, 60), chance.randint(-60, 60))]
    while len(cells) < 60:
        near = [(cells[-1][0] + dx, cells[-1][1] + dy) for dx, dy in LINKS]
        if len(cells) > 8 and cells[0] in near:
            break
        free = [cell for cell in near if cell not in cells or chance.random() < 0.02]
        cells.append(chance.choice(free or near))
    surfaces = chance.choices(course.SURFACES, k=len(cells))
    checkpoints = chance.choices(range(len(cells)), k=chance.randint(0, 14))
    return TileLoop(tuple(cells), tuple(surfaces), tuple(checkpoints))


def test_a_daily_layout_given_by_hand_is_the_same_track():
    for days in range(200):
        daily = generate(daily_spec(date(2026, 1, 1) + timedelta(days), 1, surfaces=True))
        layout = TileLoop(cells_of(daily), tuple(tile.surface for tile in daily.tiles))
        assert unnamed(build(layout)) == unnamed(daily)


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("first", range(len(CELLS)))
def test_the_line_begins_the_first_cell_that_follows_a_straight(first, way):
    cells = (CELLS[first:] + CELLS[:first])[::way]
    corners = {(0, 0), (3, 0), (3, 2), (0, 2)}
    start = 1 if cells[-1] in corners else 0
    assert cells_of(build(TileLoop(cells))) == cells[start:] + cells[:start]


def test_surfaces_and_checkpoints_stay_on_their_cells():
    track = build(HAIRPINS)
    given = dict(zip(HAIRPINS.cells, HAIRPINS.surfaces, strict=True))
    assert {(tile.x, tile.y): tile.surface for tile in track.tiles} == given
    entered = [
        ((gate.x + gate.dx // 40) // 360, (gate.y + gate.dy // 40) // 360) for gate in track.gates
    ]
    assert entered == [HAIRPINS.cells[index] for index in (2, 5, 6, 8, 11)]  # 8 is half way
    assert (track.checkpoint_count, track.checkpoint) == (4, track.checkpoints[2])
    assert len(compiled.judge(track, [driven(track)])[0].splits_ms) == 5


def driven(track):
    lap = drive(track, seed=1, skill=0.7)
    return pack(lap.inputs), lap.time_ms


@pytest.mark.parametrize(
    "changes",
    [
        {"cells": (*HAIRPINS.cells, HAIRPINS.cells[0])},
        {"cells": (*HAIRPINS.cells, HAIRPINS.cells[0]), "surfaces": (*HAIRPINS.surfaces, "dirt")},
        {"checkpoints": (11, 5, 6, 5)},
        {"checkpoints": (2, 5, 6, 8, 11)},
    ],
    ids=["closed", "closed with its surface", "unordered", "on the line and at half way"],
)
def test_another_way_to_write_a_loop_gives_the_same_track(changes):
    assert unnamed(build(replace(HAIRPINS, **changes))) == unnamed(build(HAIRPINS))


def test_a_loop_without_extra_checkpoints_has_only_the_fields_of_a_daily_one():
    assert b'"checkpoints"' not in msgspec.json.encode(build(QUARRY))


@pytest.mark.parametrize(
    ("east", "kept"), [(-50, True), (47, True), (48, False), (-(10**9), False)]
)
def test_a_loop_keeps_its_coordinates_unless_it_is_too_far_out(east, kept):
    moved = tuple((x + east, y) for x, y in CELLS)
    track = build(TileLoop(moved))
    outside.check(track)
    assert cells_of(track) == (moved if kept else CELLS)
    assert driven(track)[1] == pytest.approx(driven(build(QUARRY))[1], rel=0.02)


@pytest.mark.parametrize(
    ("layout", "key", "index", "message"),
    [
        (TileLoop(()), "cells", None, "6 to 200 cells, and this one has 0"),
        (comb(101, 2), "cells", None, "this one has 404"),
        (TileLoop(CELLS[:-1]), "cells", 8, r"open: its last cell, \[0, 2\] \(index 8\)"),
        (TileLoop(CELLS[:3] + CELLS[4:]), "cells", 3, r"\[3, 1\] .* \[2, 0\] .* no diagonal"),
        (TileLoop(CELLS[:3] + CELLS[2:]), "cells", 3, r"\[2, 0\] \(index 3\) is also at index 2"),
        (TileLoop((*CELLS[:7], (2, 1), (2, 0), (2, -1))), "cells", 8, "touches itself"),
        (TileLoop(PLUS), "cells", 0, "needs a straight"),
        (TileLoop(LONG), "cells", 50, r"\[50, 0\] .* 50 cells a side"),
        (TileLoop(CELLS, ("ice",)), "surfaces", None, "10 cells and 1 surfaces"),
        (TileLoop(CELLS, ("ice",) * 9 + ("lava",)), "surfaces", 9, r"\[0, 1\] .* 'lava'"),
        (TileLoop((*CELLS, (0, 0)), ("ice",) * 10 + ("mud",)), "surfaces", 10, "Make it ice"),
        (TileLoop(CELLS, (), (1, 10)), "checkpoints", 1, "10 is not the index of a cell"),
        (TileLoop(CELLS, (), (-1,)), "checkpoints", 0, "up to 9"),
        (TileLoop(CELLS, (), (1,) * 15), "checkpoints", None, "14 extra checkpoints at most"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsound_loop_is_refused_by_its_cell(layout, key, index, message):
    with pytest.raises(BadLayout, match=message) as refused:
        build(layout)
    assert (refused.value.key, refused.value.index) == (key, index)


def test_the_largest_loop_with_the_most_gates_runs_under_the_first_rules():
    track = build(replace(comb(25, 4), surfaces=("tarmac",) * 200, checkpoints=tuple(range(5, 19))))
    outside.check(track)
    assert (len(track.tiles), len(track.gates)) == (layouts.MAX_CELLS, course.MAX_GATES)
    assert track.rules_version == 1
    assert compiled.judge(track, [driven(track)])[0].reason is None


def is_open(track, x, y):
    return probe(track.course, x * ONE, y * ONE) < FIRST_WALL


def assert_no_shortcut(track):
    """A truck leaves a tile only by its links, and a gate spans its own seam and no other road."""
    cells = cells_of(track)
    for index, (x, y) in enumerate(cells):
        linked = {cells[index - 1], cells[(index + 1) % len(cells)]}
        for dx, dy in LINKS:
            # The wall must be thicker than any truck moves in a tick.
            rim = product((165, 180), range(-180, 181, 20))
            places = [
                (360 * x + 180 + dx * out + dy * along, 360 * y + 180 + dy * out + dx * along)
                for out, along in rim
            ]
            assert any(is_open(track, *place) for place in places) == ((x + dx, y + dy) in linked)
    reach = track.course[course.GATE_REACH]
    for gate in track.gates:
        line = range(-reach - 30, reach + 31, 10)
        road = [
            at
            for at in line
            if is_open(track, gate.x + at * gate.dy // 4096, gate.y + at * gate.dx // 4096)
        ]
        assert road == list(range(-100, 101, 10))


def test_a_random_walk_is_refused_or_is_a_drivable_loop_with_no_shortcut():
    chance, accepted = random.Random(1), 0
    for _ in range(150):
        layout = random_layout(chance)
        try:
            track = build(layout)
        except BadLayout as refusal:
            assert str(list(layout.cells[refusal.index])) in str(refusal)  # noqa: PT017
            continue
        accepted += 1
        outside.check(track)
        assert_no_shortcut(track)
        assert compiled.judge(track, [driven(track)])[0].reason is None
    assert 15 < accepted < 100


def test_tiles_that_lie_side_by_side_are_walled():
    assert_no_shortcut(build(replace(comb(3, 4), checkpoints=tuple(range(14)))))
