"""Drives laps with pilot.wasm. As a script, it prints the reference laps for laps.json."""

import json
import struct
from pathlib import Path
from typing import Any

import wasmtime

RUN = struct.Struct("<4i")
MEDAL_SKILLS = {"par": 1, "gold": 0.75, "silver": 0.4, "bronze": 0}


class Pilot:
    def __init__(self, folder: Path) -> None:
        """`folder` is this one, or a copy of it, after its `build` has run."""
        self.engine = wasmtime.Engine()
        self.module = wasmtime.Module.from_file(self.engine, folder / "pilot.wasm")
        self.track = (folder / "lagoon.txt").read_bytes()

    def drive(self, seed: int, skill: float) -> dict[str, Any]:
        """A lap as the API takes it, different for each seed. Skill is from 0 to 1."""
        with wasmtime.Store(self.engine) as store:
            exports: Any = wasmtime.Instance(store, self.module, []).exports(store)
            exports["memory"].write(store, self.track, exports["track"](store, len(self.track)))
            time_ms = exports["drive"](store, seed, float(skill))
            if time_ms <= 0:
                raise ValueError(f"The pilot did not finish, with seed {seed} and skill {skill}.")
            address, count = exports["runs"](store), exports["run_count"](store)
            runs = exports["memory"].read(store, address, address + count * RUN.size)
        return {"time_ms": time_ms, "inputs": list(RUN.iter_unpack(runs))}


if __name__ == "__main__":
    pilot = Pilot(Path(__file__).parent)
    for medal, skill in MEDAL_SKILLS.items():
        print(json.dumps({"medal": medal, **pilot.drive(1, skill)}, separators=(",", ":")))
