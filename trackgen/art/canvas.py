"""Brushes for painting a tile. All of them wrap round its sides, so textures meet at seams."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from trackgen.stream import Stream

Field = NDArray[np.float64]  # a number for each pixel
Area = NDArray[np.bool_]

SIZE = 384
Y, X = np.mgrid[:SIZE, :SIZE] + 0.5
FROM_SIDE = np.minimum(np.minimum(X, SIZE - X), np.minimum(Y, SIZE - Y))


@lru_cache(maxsize=64)
def noise(name: str, grain: float, stretch: float = 1) -> Field:
    """Blotches about `grain` pixels in radius and `stretch` times as tall, with deviation 1."""
    white = np.random.RandomState(Stream(name).word()).standard_normal((SIZE, SIZE))
    down, across = np.fft.fftfreq(SIZE)[:, None] * stretch, np.fft.rfftfreq(SIZE)
    blur = np.exp(-2 * (np.pi * grain) ** 2 * (down**2 + across**2))
    field = np.fft.irfft2(np.fft.rfft2(white) * blur)
    scaled: Field = (field - field.mean()) / field.std()
    return scaled


def varied(name: str, grain: float, code: int) -> Field:
    """Noise that all codes share at the tile's sides, and that is each code's own inside."""
    own = ease(FROM_SIDE, 6, 70)
    return noise(name, grain) * np.sqrt(1 - own) + noise(f"{name}{code}", grain) * np.sqrt(own)


def ease(field: Field, start: float, end: float) -> Field:
    """0 up to `start`, rising smoothly to 1 at `end`."""
    share = np.clip((field - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def scatter(name: str, count: int) -> Iterator[tuple[int, int, float]]:
    """Places on the tile, each with a number from 0 to 1 to vary what stands there."""
    stream = Stream(name)
    for _ in range(count):
        yield stream.integer(0, SIZE - 1), stream.integer(0, SIZE - 1), stream.real(0, 1)


def dab(field: Field, x: float, y: float, radius: float, value: float) -> None:
    """Set a disc of `field` to `value`."""
    span = np.arange(-int(radius) - 1, int(radius) + 2)
    rows, columns = span[:, None] + int(y), span + int(x)
    down, across = np.nonzero((rows - y) ** 2 + (columns - x) ** 2 <= radius**2)
    field[rows[down, 0] % SIZE, columns[across] % SIZE] = value


def shadow(area: Area, length: int) -> Area:
    """Where `area` shades the ground. The light comes from the north-west."""
    return np.pad(area, (length, 0), mode="edge")[:SIZE, :SIZE] & ~area


class Canvas:
    """A palette picture, painted from ramps of colour that run from dark to light."""

    def __init__(self) -> None:
        self._palette: list[int] = []
        self._pixels = np.zeros((SIZE, SIZE), dtype=np.uint8)

    def fill(self, area: Area, ramp: str, tone: Field | float = 0) -> None:
        """Tone 0 is the ramp's middle colour, and each 1 is a step along it."""
        colours = ramp.split()
        steps = np.clip(np.floor(tone + len(colours) / 2), 0, len(colours) - 1)
        self._pixels = np.where(area, len(self._palette) // 3 + steps, self._pixels).astype("u1")
        for colour in colours:
            self._palette += ImageColor.getrgb(f"#{colour}")

    def image(self) -> Image.Image:
        image = Image.fromarray(self._pixels)
        image.putpalette(self._palette)
        return image
