"""The painted tiles, and the masks that their pixels imply."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from trackgen.dirt.masks import Masks
from trackgen.track import MASK_CELLS, Surface

FOLDER = Path(__file__).parents[1] / "static" / "tiles"
CODES = range(16)

_GREENER_BY = 12


def tile_file(mask_set: int, surface: Surface, code: int) -> Path:
    return FOLDER / str(mask_set) / surface / f"{code}.png"


def tile_image(mask_set: int, surface: Surface, code: int) -> Image.Image:
    with Image.open(tile_file(mask_set, surface, code)) as image:
        return image.convert("RGB")


def grass_pixels(image: Image.Image) -> NDArray[np.bool_]:
    red, green, blue = np.asarray(image, dtype=np.int16).transpose(2, 0, 1)
    grass: NDArray[np.bool_] = green > np.maximum(red, blue) + _GREENER_BY
    return grass


def painted_masks(mask_set: int, surface: Surface) -> Masks:
    """A cell is solid where more than half of its pixels are grass."""
    return tuple(_mask(tile_image(mask_set, surface, code)) for code in CODES)


def _mask(image: Image.Image) -> tuple[int, ...]:
    side = image.width // MASK_CELLS
    if image.size != (side * MASK_CELLS,) * 2:
        raise ValueError(f"a tile must be a square whose side is a multiple of {MASK_CELLS}")
    cells = grass_pixels(image).reshape(MASK_CELLS, side, MASK_CELLS, side)
    solid = cells.mean(axis=(1, 3)) > 0.5
    return tuple((solid @ (1 << np.arange(MASK_CELLS))).tolist())
