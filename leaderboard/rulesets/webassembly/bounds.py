"""What a module and its laps may use. docs/spec/webassembly.md has the table."""

import re
from collections.abc import Sequence

from leaderboard.rulesets.inputs import MAX_TICKS, MAX_TIME_MS
from trackgen.rulesets import Control, File, WebAssembly

MAGIC = b"\0asm"  # the start of every module
FILE_BYTES = 4 * 2**20  # of a module, and of a track's file
MEMORY_BYTES = 64 * 2**20
TABLES = 4
TABLE_ELEMENTS = 65_536
STACK_BYTES = 512 * 1024
# Each stretch gets new fuel, so an endless loop costs the same in a lap of any length.
STRETCH_TICKS = 2_500
STRETCH_FUEL = 250_000_000
SPLITS = 255  # before the finish

TICK_RATE = 1_000
CONTROLS = 8
LEAST_CONTROL, MOST_CONTROL = -32_768, 65_535
CONTROL_VALUES = 65_536
INPUTS_JSON_BYTES = 1_000_000  # which leaves room in a lap's request for its other fields


def most_ticks(tick_rate: int, controls: Sequence[Control]) -> int:
    """A lap that changes its controls on every tick still fits, with a space after each comma."""
    widest = [1, *(max(each.min, each.max, key=lambda value: len(str(value))) for each in controls)]
    fitting = INPUTS_JSON_BYTES // len(f"{widest}, ")
    return min(MAX_TICKS, MAX_TIME_MS * tick_rate // 1000, fitting)


def check_bounds(rules: WebAssembly, track_file: File | None) -> None:
    """Raise ValueError unless a ruleset from outside is one that a game file can give."""
    controls = rules.controls
    if not (
        1 <= rules.tick_rate <= TICK_RATE
        and 1 <= len(controls) <= CONTROLS
        and all(LEAST_CONTROL <= each.min <= each.max <= MOST_CONTROL for each in controls)
        and all(each.max - each.min < CONTROL_VALUES for each in controls)
        and 1 <= rules.max_ticks <= most_ticks(rules.tick_rate, controls)
    ):
        raise ValueError("Its ruleset's tick rate, ticks or controls are out of range.")
    for file in filter(None, (rules.module, track_file)):
        if not re.fullmatch("[0-9a-f]{64}", file.sha256) or not 0 <= file.size <= FILE_BYTES:
            raise ValueError(f"Its files must have SHA-256 hashes, and up to {FILE_BYTES} bytes.")
