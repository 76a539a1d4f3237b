from functools import cache
from hashlib import sha256
from itertools import product

import numpy as np
import pytest
from django.contrib.staticfiles import finders
from PIL import Image

from trackgen.art.paint import paint_tile
from trackgen.art.tiles import CODES, grass_pixels, painted_masks, tile_file, tile_image
from trackgen.course import SURFACES
from trackgen.dirt.masks import FOLDER, stored_masks
from trackgen.spec import MASK_SET

SETS = [int(file.stem) for file in FOLDER.glob("*.json")]
# The two links that meet at a seam, and the axis that crosses it.
SEAMS = [(4, 1, 0), (2, 8, 1)]


@cache
def grass(code):
    return grass_pixels(tile_image(MASK_SET, "dirt", code))


def neighbours(out, back):
    return [(a, b) for a, b in product(CODES, CODES) if bool(a & out) == bool(b & back)]


@pytest.mark.parametrize(("mask_set", "surface"), list(product(SETS, SURFACES)))
def test_the_masks_match_the_pixels_of_the_art(mask_set, surface):
    assert painted_masks(mask_set, surface) == stored_masks(mask_set)


def test_the_released_masks_never_change():
    assert sha256(repr(stored_masks(1)).encode()).hexdigest()[:16] == "03132e1df0d7c025"


def test_every_surface_has_the_same_edge_to_the_pixel():
    for surface, code in product(SURFACES, CODES):
        assert (grass_pixels(tile_image(MASK_SET, surface, code)) == grass(code)).all()


@pytest.mark.parametrize(("out", "back", "axis"), SEAMS)
def test_edges_meet_at_every_seam(out, back, axis):
    for a, b in neighbours(out, back):
        assert (grass(a).take(-1, axis) != grass(b).take(0, axis)).sum() <= 6, (a, b)


@pytest.mark.parametrize("surface", SURFACES)
@pytest.mark.parametrize(("out", "back", "axis"), SEAMS)
def test_paint_changes_little_more_across_a_seam_than_beside_it(surface, out, back, axis):
    tiles = [np.asarray(tile_image(MASK_SET, surface, code), dtype=int) for code in CODES]
    for a, b in neighbours(out, back):
        lines = [*np.moveaxis(tiles[a], axis, 0)[-2:], *np.moveaxis(tiles[b], axis, 0)[:2]]
        before, seam, after = np.abs(np.diff(lines, axis=0)).mean(axis=(1, 2))
        if {a.bit_count(), b.bit_count()} <= {0, 2}:  # the codes that loops use
            assert seam < 1.5 * max(before, after), (a, b)


def test_a_straight_has_a_ragged_edge_within_a_cell_of_its_mask():
    edge = 192 - grass(5)[:, 191::-1].argmax(axis=1)
    assert np.ptp(edge) > 12
    assert np.abs(edge - 72).max() < 24


@pytest.mark.parametrize("surface", SURFACES)
def test_the_script_paints_the_committed_art(surface):
    painted = np.asarray(paint_tile(surface, 6).convert("RGB"))
    # Another machine's arithmetic may tip a stray pixel into the next colour.
    assert np.mean(painted != np.asarray(tile_image(MASK_SET, surface, 6))) < 0.001


def test_tiles_are_small_palette_pictures():
    for surface, code in product(SURFACES, CODES):
        file = tile_file(MASK_SET, surface, code)
        with Image.open(file) as image:
            assert (image.mode, image.size) == ("P", (384, 384))
        assert file.stat().st_size < 64_000


def test_tiles_are_static_files():
    assert finders.find(f"tiles/{MASK_SET}/ice/12.png") == str(tile_file(MASK_SET, "ice", 12))
