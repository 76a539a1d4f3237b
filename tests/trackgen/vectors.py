"""Writes the generators' known answers: `python -m tests.trackgen.vectors`."""

from datetime import date

import msgspec
import numpy as np

from tests import ROOT
from tests.trackgen.layouts import CURL, HAIRPINS, QUARRY, RING, eight
from trackgen.circuit.curve import cosine
from trackgen.course import SURFACES
from trackgen.dirt.masks import stored_masks
from trackgen.generate import generate
from trackgen.spec import CIRCUIT_SEEDS, MASK_SET, circuit_spec, daily_spec, hand_made_spec
from trackgen.stream import Stream, fnv1a

FILE = ROOT / "docs" / "spec" / "vectors" / "tracks.json"
DAY = date(2026, 9, 7)
WHOLE = [daily_spec(DAY, 1), daily_spec(DAY, 2, surfaces=True), circuit_spec(12345, hills=True)]
DIGESTED = [
    *(daily_spec(DAY.replace(day=day), day % 3 + 1, surfaces=day > 10) for day in range(1, 21)),
    daily_spec(DAY, 3, secret="00ff"),
    *(
        circuit_spec(seed, hills=hills)
        for seed in (*range(9), CIRCUIT_SEEDS - 1)
        for hills in (False, True)
    ),
]
HAND_MADE = {
    "quarry": QUARRY,
    "hairpins": HAIRPINS,
    "ring": RING,
    "eight": eight(0, 4, scale=0.5),
    "curl": CURL,
}


def digest(spec):
    track = generate(spec)
    if spec.kind == "dirt":
        numbers = [n for t in track.tiles for n in (t.x, t.y, t.code, SURFACES.index(t.surface))]
    else:
        numbers = [round(value * 100) for point in track.points for value in point]
    return fnv1a(",".join(map(str, numbers)))


def hand_made(name, layout):
    spec = hand_made_spec(name, layout)
    track = generate(spec)
    return {"spec": spec, "gates": track.gates, "grid": track.grid, "digest": digest(spec)}


def first_words(seed):
    stream = Stream(seed)
    return [stream.word() for _ in range(5)]


def vectors():
    turns = np.array([0, 0.1, 0.25, 1 / 3, 0.5, 0.9, -0.15])
    seeds = ("2026-09-07", "2026-09-07/race2", 0, 12345)
    return {
        "streams": [{"seed": seed, "words": first_words(seed)} for seed in seeds],
        "cosines": np.column_stack((turns, cosine(turns))).tolist(),
        "masks": [{"mask_set": n, "codes": stored_masks(n)} for n in range(1, MASK_SET + 1)],
        "tracks": [{"spec": spec, "track": generate(spec)} for spec in WHOLE],
        "digests": [{"spec": spec, "digest": digest(spec)} for spec in DIGESTED],
        "hand_made": [hand_made(name, layout) for name, layout in HAND_MADE.items()],
    }


def text():
    """JSON with a line for each vector."""
    sections = (
        f'"{key}": [\n' + ",\n".join(msgspec.json.encode(row).decode() for row in rows) + "\n]"
        for key, rows in vectors().items()
    )
    return "{\n" + ",\n".join(sections) + "\n}\n"


if __name__ == "__main__":
    FILE.write_text(text())
