from datetime import date
from io import BytesIO
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from PIL import Image

from tests.trackgen.layouts import HAIRPINS, RING, build
from trackgen.art.tiles import grass_pixels
from trackgen.generate import generate
from trackgen.minimap import svg
from trackgen.picture import LONGEST_SIDE_PX, png
from trackgen.spec import circuit_spec, daily_spec

DIRT = generate(daily_spec(date(2026, 9, 7), 1, surfaces=True))
CIRCUIT = generate(circuit_spec(3, hills=True))
both_kinds = pytest.mark.parametrize(
    "track",
    [DIRT, CIRCUIT, build(HAIRPINS), build(RING)],
    ids=["dirt", "circuit", "hairpins", "ring"],
)


def shapes(track):
    return list(ElementTree.fromstring(svg(track)).iter())


def classes(track):
    return [shape.get("class") for shape in shapes(track)]


def test_the_minimap_has_a_square_for_each_tile_a_start_and_a_checkpoint():
    counts = [classes(DIRT).count(name) for name in ("tile", "start", "checkpoint")]
    assert counts == [len(DIRT.tiles), 1, 1]


def test_each_surface_has_its_own_colour():
    surfaces = {tile.surface for tile in DIRT.tiles}
    colours = {shape.get("stroke") for shape in shapes(DIRT) if shape.get("class") in surfaces}
    assert len(colours) == len(surfaces) > 3


def test_the_bridge_is_drawn_over_the_tunnel():
    order = classes(CIRCUIT)
    assert order.index("road") < order.index("tunnel") < order.index("bridge")
    assert (order.count("gate"), order.count("start")) == (9, 1)


def test_the_minimap_of_a_hand_made_track_has_every_checkpoint_and_no_needless_bridge():
    assert classes(build(HAIRPINS)).count("checkpoint") == 4
    assert {"road", "gate", "start"} == {"road", "gate", "start", "bridge", "tunnel"} & {
        *classes(build(RING))
    }


@both_kinds
def test_the_minimap_has_no_style_or_script_whatever_the_id(track):
    name = "</title><script>alert(1)</script>"
    drawn = shapes(replace(track, id=name))
    tags = {shape.tag.partition("}")[2] for shape in drawn}
    assert tags <= {"svg", "title", "rect", "path", "polyline", "polygon"}
    assert not any("style" in shape.attrib for shape in drawn)
    assert drawn[1].text == f"Map of {name}"


@both_kinds
def test_the_picture_shows_road_under_the_grid_and_grass_at_the_rim(track):
    image = Image.open(BytesIO(png(track)))
    assert 0.95 * LONGEST_SIDE_PX < max(image.size) <= LONGEST_SIDE_PX
    grass = grass_pixels(image)
    west, north, east, _ = track.bounds
    scale = image.width / (east - west)
    assert not any(grass[int((p.y - north) * scale), int((p.x - west) * scale)] for p in track.grid)
    assert grass[[0, -1]].all()
    assert grass[:, [0, -1]].all()
