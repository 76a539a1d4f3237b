"""The stored masks. A released set never changes: art with other edges is a new set."""

from functools import lru_cache
from pathlib import Path

import msgspec

from trackgen.track import MASK_CELLS

# For each tile code, its rows from north to south. Bit i is set where column i is solid grass.
Masks = tuple[tuple[int, ...], ...]

FOLDER = Path(__file__).with_name("mask_sets")


@lru_cache(maxsize=8)
def stored_masks(mask_set: int) -> Masks:
    drawings = msgspec.json.decode(mask_file(mask_set).read_bytes(), type=list[list[str]])
    return tuple(
        tuple(sum(1 << i for i, cell in enumerate(row) if cell == "#") for row in rows)
        for rows in drawings
    )


def store_masks(mask_set: int, masks: Masks) -> None:
    drawings = [
        ["".join(".#"[row >> i & 1] for i in range(MASK_CELLS)) for row in rows] for rows in masks
    ]
    mask_file(mask_set).write_bytes(msgspec.json.format(msgspec.json.encode(drawings)) + b"\n")
    stored_masks.cache_clear()


def mask_file(mask_set: int) -> Path:
    return FOLDER / f"{mask_set}.json"
