"""Packs runs of a module's controls, as docs/spec/webassembly.md describes.

Neighbouring runs always differ, so equal inputs give equal bytes.
"""

import struct
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from leaderboard.rulesets.inputs import (
    GivenInputs,
    OtherRuns,
    Run,
    check_run_count,
    check_tick_count,
    from_base64,
    in_whole_numbers,
    whole_between,
)
from trackgen.rulesets import Control

FORMAT_VERSION = 2


def width_of(control: Control) -> int:
    """In bytes."""
    return 1 if control.max - control.min < 256 else 2


class Packing:
    """A packed lap is a column of ticks, and then a column for each control."""

    def __init__(self, controls: Sequence[Control], max_ticks: int) -> None:
        self.controls, self.max_ticks = controls, max_ticks
        self._codes = ["H", *("BH"[width_of(each) - 1] for each in controls)]
        self._run_bytes = 2 + sum(map(width_of, controls))
        ranges = (f"{each.name} from {each.min} to {each.max}" for each in controls)
        self._rule = f"A run is [ticks from 1, {', '.join(ranges)}]."

    @cached_property
    def runs_type(self) -> Any:
        fields = [(1, self.max_ticks), *((each.min, each.max) for each in self.controls)]
        run: Any = tuple.__class_getitem__(tuple(whole_between(*each) for each in fields))
        return Annotated[list[run], Meta(min_length=1, max_length=self.max_ticks)]

    @cached_property
    def _decoder(self) -> msgspec.json.Decoder[Any]:
        return msgspec.json.Decoder(self.runs_type)

    def pack(self, given: GivenInputs) -> bytes:
        packed = self._checked(given) if isinstance(given, str) else self._encode(self._read(given))
        check_tick_count(self.count_ticks(packed), self.max_ticks)
        if not self._has_repeats(packed):
            return packed
        equal = groupby(self.unpack(packed), key=lambda run: run[1:])
        return self._encode([(sum(run[0] for run in runs), *held) for held, runs in equal])

    def unpack(self, packed: bytes) -> list[Run]:
        lengths, *columns = (
            struct.unpack(f"<{self.count_runs(packed)}{code}", column)
            for code, column in zip(self._codes, self.columns(packed), strict=True)
        )
        values = (
            [value + control.min for value in column]
            for control, column in zip(self.controls, columns, strict=True)
        )
        return list(zip(lengths, *values, strict=True))

    def count_runs(self, packed: bytes) -> int:
        if len(packed) % self._run_bytes != 1 or packed[0] != FORMAT_VERSION:
            raise ValueError(
                f"These are not packed inputs of format {FORMAT_VERSION}, with {self._run_bytes} "
                "bytes for each run."
            )
        return len(packed) // self._run_bytes

    def count_ticks(self, packed: bytes) -> int:
        return int(sum(struct.unpack_from(f"<{self.count_runs(packed)}H", packed, 1)))

    def columns(self, packed: bytes) -> list[bytes]:
        count, end, columns = self.count_runs(packed), 1, []
        for code in self._codes:
            start, end = end, end + count * struct.calcsize(code)
            columns.append(packed[start:end])
        return columns

    def _read(self, given: OtherRuns | Sequence[Any]) -> list[Run]:
        try:
            if isinstance(given, OtherRuns):
                return list(self._decoder.decode(given.text))
            return list(msgspec.convert(given, self.runs_type))
        except msgspec.ValidationError as error:
            fault = in_whole_numbers(str(error)).replace("`$", "`$.inputs")
            raise ValueError(f"`inputs` do not suit this track. {fault}. {self._rule}") from None

    def _encode(self, runs: Sequence[Run]) -> bytes:
        parts, lows = [bytes([FORMAT_VERSION])], [0, *(each.min for each in self.controls)]
        for code, low, column in zip(self._codes, lows, zip(*runs, strict=True), strict=True):
            values = [value - low for value in column] if low else column
            try:
                parts.append(struct.pack(f"<{len(runs)}{code}", *values))
            except struct.error:  # Some are floats. Converting only then keeps the usual lap cheap.
                parts.append(struct.pack(f"<{len(runs)}{code}", *map(int, values)))
        return b"".join(parts)

    def _checked(self, text: str) -> bytes:
        packed = from_base64(text)
        count = self.count_runs(packed)
        check_run_count(count, self.max_ticks)
        lengths, *columns = self.columns(packed)
        has_empty_run = b"\0" in _either(lengths[::2], lengths[1::2])
        if has_empty_run or not all(map(_is_in_range, self.controls, columns)):
            raise ValueError(f"A run of the packed inputs is out of range. {self._rule}")
        return packed

    def _has_repeats(self, packed: bytes) -> bool:
        """Whether a run has the controls of the one before. It compares whole columns at once."""
        differences = 0
        for control, column in zip(self.controls, self.columns(packed)[1:], strict=True):
            for first in range(width := width_of(control)):
                plane = column[first::width]
                differences |= int.from_bytes(plane[1:]) ^ int.from_bytes(plane[:-1])
        return b"\0" in differences.to_bytes(self.count_runs(packed) - 1)


def _either(some: bytes, others: bytes) -> bytes:
    return (int.from_bytes(some) | int.from_bytes(others)).to_bytes(len(some))


def _is_in_range(control: Control, column: bytes) -> bool:
    span = control.max - control.min
    if width_of(control) == 1:
        return not column.translate(None, bytes(range(span + 1)))
    return bool(max(struct.unpack(f"<{len(column) // 2}H", column)) <= span)
