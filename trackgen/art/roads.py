"""Paints the road in each surface. No colour here may pass for grass."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from trackgen.art.canvas import SIZE, Canvas, Field, dab, ease, noise, scatter, shadow, varied
from trackgen.art.outline import HALF_WIDTH, Outline
from trackgen.dirt.loop import STRAIGHTS
from trackgen.track import Surface

_DIRT = "6b4828 7d5631 8f643a 9e7143 aa7c4b b48653 bd905c c69b67 d1a978 dfbd90 ebd2ad"
_GRAVEL = "57534d 6a655d 7d776d 8d867b 9a9387 a59e91 b0a99b bcb5a7 c9c3b5 d9d4c8 ebe7dd"
_MUD = "291a10 332114 3d2818 472f1c 513620 5b3d25 65452a 714e30 7f5a39 906a46 a37e59"
_PUDDLE = "3a3029 4a433e 585654 66696c 7b848b a3b0b8"
_TARMAC = "24262b 2d2f35 35383e 3c3f45 42454b 484b51 50535a 5d6067 70737a"
_ICE = "6ba3c9 7cb3d6 8cc0df 9acbe6 a6d3eb b2daef c0e2f3 d3ecf8 eef9fe"
_SNOW = "a9c0d8 c3d6e8 dbe8f3 ecf4fa fbfdff"
_LINE = "b9b8b0 d5d4cc e9e8e0"
_KERB = "8f2620 b8332a d0443a"


def _dirt(canvas: Canvas, shape: Outline) -> None:
    tone = 0.4 * varied("dust", 16, shape.code) + 0.24 * noise("grit", 0.9) + 0.5
    tone += _ruts(shape) + _stones(shape, 260, 2.2) - 1.4 * ease(-shape.depth, -26, 0)
    canvas.fill(shape.road, _DIRT, tone + _shade(shape))


def _gravel(canvas: Canvas, shape: Outline) -> None:
    tone = 0.3 * varied("dust", 16, shape.code) + 0.75 * noise("grit", 0.9)
    tone += 0.9 * _ruts(shape) + _stones(shape, 1500, 2.6)
    canvas.fill(shape.road, _GRAVEL, tone + _shade(shape))


def _mud(canvas: Canvas, shape: Outline) -> None:
    clods = noise("clods", 2.4)
    ruts = _ruts(shape)
    wet = varied("puddles", 13, shape.code) + 0.12 * clods - 0.3 * ruts
    wet -= 3 * ease(-shape.depth, -45, -5)
    puddles = wet > 1.25
    tone = 0.5 + 1.7 * ruts + 0.8 * (clods - np.roll(clods, (1, 1), (0, 1)))
    tone -= 2 * ease(wet, 0.5, 1.25)
    canvas.fill(shape.road, _MUD, tone + _shade(shape))
    sky = 0.5 * noise("ripples", 2, 5).T + 1.6 * ease(wet, 1.25, 1.9) - 0.8
    canvas.fill(puddles & shape.road, _PUDDLE, sky - 2 * shadow(~puddles, 2))


def _tarmac(canvas: Canvas, shape: Outline) -> None:
    grit = noise("grit", 0.9)
    edge = HALF_WIDTH - 14
    canvas.fill(shape.road, _DIRT, 0.5 * grit - 1 + _shade(shape))
    tone = 0.3 * varied("wear", 18, shape.code) + 0.33 * grit + 0.55 * _ruts(shape) + 0.3
    tone -= 2.4 * _cracks(shape, 0.9)
    canvas.fill(shape.road & (shape.offset < edge + 0.7 * grit), _TARMAC, tone)
    paint = 0.6 * grit + 0.5
    canvas.fill(shape.road & (np.abs(shape.offset - edge + 7) < 2), _LINE, paint)
    if shape.code.bit_count() != 2:
        return
    dashes = np.abs(shape.along * 4 % 1 - 0.5) < 0.22
    canvas.fill(dashes & (shape.offset < 2), _LINE, paint)
    if shape.code not in STRAIGHTS:
        stripe = shape.along * 13  # The first and last are left out, so a kerb ends before a seam.
        kerb = shape.road & (np.abs(shape.offset - edge + 3) < 6) & (np.abs(stripe - 6.5) < 5.5)
        canvas.fill(kerb, _LINE, paint)
        canvas.fill(kerb & (stripe % 2 >= 1), _KERB, paint)


def _ice(canvas: Canvas, shape: Outline) -> None:
    tone = 0.8 * varied("sheen", 20, shape.code) + 0.15 * noise("frost", 1.5) - 0.6 * _ruts(shape)
    cracks = _cracks(shape, -0.1)
    tone += 3 * cracks - 1.5 * shadow(cracks > 0, 1) - 0.3
    snow = shape.depth < 19 + 3.5 * noise("drifts", 5)
    canvas.fill(shape.road, _ICE, tone - 2 * shadow(snow, 3))
    canvas.fill(shape.road & snow, _SNOW, 1 + 0.4 * noise("frost", 1.5) + 0.8 * _shade(shape))


PAINTERS: dict[Surface, Callable[[Canvas, Outline], None]] = {
    "dirt": _dirt,
    "tarmac": _tarmac,
    "gravel": _gravel,
    "mud": _mud,
    "ice": _ice,
}


def _shade(shape: Outline) -> Field:
    return np.where(shadow(~shape.road, 4), -2.2, 0)


def _ruts(shape: Outline) -> Field:
    """Wheel tracks that fade in and out. Both sides have the same lanes, so they meet at seams."""
    tone = np.zeros((SIZE, SIZE))
    for pair, lanes in enumerate(((14, 42), (28, 57), (50, 79))):
        offset = shape.offset + 3 * varied(f"sway{pair}", 34, shape.code)
        worn = ease(varied(f"worn{pair}", 30, shape.code), -1.1, 0.9)
        for lane in lanes:
            across = np.abs(offset - lane)
            groove = np.exp(-((across / 3.4) ** 2))
            ridge = np.exp(-(((across - 6) / 2) ** 2))
            tone += worn * (0.6 * ridge - 1.5 * groove)
    return tone


def _cracks(shape: Outline, rarity: float) -> Field:
    veins = varied("veins", 17, shape.code) + 0.09 * noise("kinks", 2.5)
    width = np.hypot(*np.gradient(veins)) * 0.6
    return np.where((np.abs(veins) < width) & (varied("cracked", 22, shape.code) > rarity), 1.0, 0)


def _stones(shape: Outline, count: int, largest: float) -> Field:
    """Lit stones, most of them swept to the sides."""
    swept = shape.offset + 45 * noise("swept", 9) > 55
    return _pebbles(count, largest) * swept


@lru_cache(maxsize=2)
def _pebbles(count: int, largest: float) -> Field:
    tone = np.zeros((SIZE, SIZE))
    for x, y, size in scatter("pebbles", count):
        radius = 1 + (largest - 1) * size**2
        dab(tone, x + 1, y + 1, radius, -2.6)
        dab(tone, x, y, radius, 1.6)
        dab(tone, x - 0.6, y - 0.6, radius / 2, 3.2)
    return tone
