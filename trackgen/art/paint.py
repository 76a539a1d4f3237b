"""Paints every tile of the current mask set: `python -m trackgen.art.paint`."""

from PIL import Image

from trackgen.art.canvas import Canvas
from trackgen.art.grass import paint_grass
from trackgen.art.outline import outline
from trackgen.art.roads import PAINTERS
from trackgen.art.tiles import CODES, tile_file
from trackgen.course import SURFACES
from trackgen.spec import MASK_SET
from trackgen.track import Surface


def paint_tile(surface: Surface, code: int) -> Image.Image:
    canvas, shape = Canvas(), outline(code)
    PAINTERS[surface](canvas, shape)
    paint_grass(canvas, shape)
    return canvas.image()


def paint_all() -> None:
    for code in CODES:
        for surface in SURFACES:
            file = tile_file(MASK_SET, surface, code)
            file.parent.mkdir(parents=True, exist_ok=True)
            paint_tile(surface, code).save(file, optimize=True)


if __name__ == "__main__":
    paint_all()
