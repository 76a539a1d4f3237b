from collections import Counter
from datetime import date, timedelta
from itertools import groupby, product

import pytest

from trackgen import outside
from trackgen.dirt import loop
from trackgen.dirt.masks import stored_masks
from trackgen.generate import generate
from trackgen.spec import MASK_SET, daily_spec
from trackgen.stream import Stream

DAYS = [date(2026, 1, 1) + timedelta(days) for days in range(3653)]
STEPS = {1: (0, -1), 2: (1, 0), 4: (0, 1), 8: (-1, 0)}
MASKS = stored_masks(MASK_SET)
TRUCK_REACH = (22, 13)


@pytest.fixture(scope="module")
def decade():
    return [generate(daily_spec(day, race)) for day in DAYS for race in (1, 2, 3)]


@pytest.fixture(scope="module")
def mixed_year():
    return [generate(daily_spec(day, 1, surfaces=True)) for day in DAYS[:365]]


def cells(track):
    return [(tile.x, tile.y) for tile in track.tiles]


def road_cells(code):
    return {(x, y) for x, y in product(range(16), repeat=2) if not MASKS[code][y] >> x & 1}


def test_every_loop_is_closed_and_simple_with_32_to_44_tiles(decade):
    for track in decade:
        ring = cells(track)
        assert len(set(ring)) == len(ring)
        for i, tile in enumerate(track.tiles):
            linked = {
                (tile.x + x, tile.y + y) for link, (x, y) in STEPS.items() if tile.code & link
            }
            assert linked == {ring[i - 1], ring[(i + 1) % len(ring)]}
        assert (track.distance, track.checkpoint_count) == (360 * len(ring), 1)
    assert {len(track.tiles) for track in decade} == set(range(32, 45, 2))


def test_under_a_thousandth_of_layouts_repeat(decade):
    layouts = {frozenset((tile.x, tile.y, tile.code) for tile in t.tiles) for t in decade}
    assert len(decade) - len(layouts) < len(decade) / 1000


def test_the_line_ends_the_longest_straight(decade):
    for track in decade:
        straight = [tile.code in (5, 10) for tile in track.tiles]
        runs = [len(list(run)) for is_straight, run in groupby(straight) if is_straight]
        assert (straight[0], straight[-1], runs[-1]) == (False, True, max(runs))


def test_the_line_and_the_checkpoint_face_forwards_on_seams_half_a_lap_apart(decade):
    for track in decade:
        ring = cells(track)
        for pose, index in ((track.start_line, 0), (track.checkpoint, len(ring) // 2)):
            for way, (x, y) in ((-1, ring[index - 1]), (1, ring[index])):
                middle = pose.x + way * 180 * pose.dx / 4096, pose.y + way * 180 * pose.dy / 4096
                assert middle == (x * 360 + 180, y * 360 + 180)


def test_eight_whole_trucks_stand_on_dirt_behind_the_line(decade):
    roads = {code: road_cells(code) for code in (5, 10)}
    for track in decade:
        last = track.tiles[-1]
        assert len({(slot.x, slot.y) for slot in track.grid}) == 8
        for slot in track.grid:
            assert (slot.dx, slot.dy) == (track.start_line.dx, track.start_line.dy)
            wide, tall = TRUCK_REACH if slot.dx else TRUCK_REACH[::-1]
            xs, ys = slot.x - last.x * 360, slot.y - last.y * 360
            covered = product((xs - wide, xs, xs + wide), (ys - tall, ys, ys + tall))
            assert {(x * 16 // 360, y * 16 // 360) for x, y in covered} <= roads[last.code]


@pytest.mark.parametrize("code", range(16))
def test_no_gap_in_the_grass_joins_two_stretches_of_road(code):
    """Road touches a tile's rim only at its links, so this holds for every possible loop."""
    mouths = {1: (range(3, 13), [0]), 2: ([15], range(3, 13))}
    mouths |= {4: (range(3, 13), [15]), 8: ([0], range(3, 13))}
    expected = {cell for link, spans in mouths.items() if code & link for cell in product(*spans)}
    assert {cell for cell in road_cells(code) if {0, 15} & set(cell)} == expected


@pytest.mark.parametrize("code", [3, 5, 6, 9, 10, 12])
def test_a_tile_has_one_road_with_no_islands_of_grass(code):
    road = road_cells(code)
    for line in range(16):
        for run in ([x for x, y in road if y == line], [y for x, y in road if x == line]):
            assert not run or max(run) - min(run) + 1 == len(run)
    assert len(road) > 110


def test_a_loop_without_a_straight_is_drawn_again(monkeypatch):
    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    oblong = [(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)]
    draws = iter([square, oblong])
    monkeypatch.setattr(loop, "_grow", lambda stream: next(draws))
    assert loop.draw_loop(Stream(0)) == oblong[2:] + oblong[:2]


def test_tracks_are_all_dirt_by_default(decade):
    assert {(tile.surface, t.difficulty) for t in decade for tile in t.tiles} == {("dirt", "easy")}


def test_surfaces_leave_the_layout_alone(decade, mixed_year):
    for plain, mixed in zip(decade[::3], mixed_year, strict=False):
        assert (cells(plain), plain.grid) == (cells(mixed), mixed.grid)


def test_surfaces_come_in_stretches_and_the_start_is_dirt(mixed_year):
    seen = set()
    for track in mixed_year:
        outside.check(track)
        surfaces = [tile.surface for tile in track.tiles]
        assert surfaces[:2] == surfaces[-2:] == ["dirt", "dirt"]
        assert (
            min(len(list(run)) for _, run in groupby(surfaces[-2:] + surfaces[:-2]) if _ != "dirt")
            >= 3
        )
        seen.update(surfaces)
    assert seen == {"dirt", "tarmac", "gravel", "mud", "ice"}


def test_difficulty_follows_the_mix(mixed_year):
    shares = {"easy": Counter(), "medium": Counter(), "hard": Counter()}
    for track in mixed_year:
        shares[track.difficulty].update(tile.surface for tile in track.tiles)
    easy, medium, hard = ((n["ice"] + n["mud"]) / n.total() for n in shares.values())
    assert easy < medium < hard


def test_a_secret_changes_the_layout():
    assert cells(generate(daily_spec(DAYS[0], 1, secret="s"))) != cells(
        generate(daily_spec(DAYS[0], 1))
    )
