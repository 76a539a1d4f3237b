"""The listings of docs/spec/physics.md, run against the vectors as a port would be."""

import json
import re
from itertools import pairwise
from types import SimpleNamespace
from typing import NamedTuple

from tests import ROOT

SPEC = ROOT / "docs/spec"
REAL, EDGES, TUNED = (
    json.loads((SPEC / f"vectors/{name}.json").read_text()) for name in ("laps", "edges", "tuned")
)
FIELDS = REAL["fields"]
COURSES = {
    name: each["course"] for file in (REAL, EDGES, TUNED) for name, each in file["courses"].items()
}
LAPS = REAL["laps"] + EDGES["laps"] + TUNED["laps"]

_TEXT = (SPEC / "physics.md").read_text(encoding="utf-8")
_TABLE = re.findall(r"^\| \d \| [^|]+" + r"\| (\d+) " * 4, _TEXT, re.MULTILINE)
SOURCE = f"SURFACES = {[tuple(map(int, row)) for row in _TABLE]}\n" + "\n".join(
    re.findall(r"```python\n(.*?)```", _TEXT, re.DOTALL)
)


class Stretch(NamedTuple):
    """The ticks from one published state of a lap to the next, or the start itself."""

    course: list
    before: dict | None  # None for the start
    controls: list
    after: dict

    def passes(self, port):
        """`port` holds the names that the listings define."""
        if self.before is None:
            state = SimpleNamespace(**dict.fromkeys(FIELDS, 0), splits=[])
            port["start"](state, self.course)
        else:
            state = SimpleNamespace(**self.before | {"splits": self.before["splits"].copy()})
        for steer, buttons in self.controls:
            port["step"](state, self.course, steer, buttons)
            # A slip can cube these on every tick, and Python's integers never overflow.
            assert abs(state.heading_x) + abs(state.heading_y) < 2**53
        return vars(state) == self.after


def stretches(lap):
    course = COURSES[lap["course"]]
    controls = [(steer, buttons) for ticks, steer, buttons in lap["inputs"] for _ in range(ticks)]
    states = [dict(zip(FIELDS, state, strict=True)) for state in lap["states"]]
    states = [state | {"splits": lap["splits_ms"][: state["split_count"]]} for state in states]
    assert (states[0]["tick"], states[-1]["splits"]) == (0, lap["splits_ms"])
    yield Stretch(course, None, [], states[0])
    for before, after in pairwise(states):
        yield Stretch(course, before, controls[before["tick"] : after["tick"]], after)
