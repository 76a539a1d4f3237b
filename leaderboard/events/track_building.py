"""The child process that builds tracks to check them. It loads neither Django nor numba."""

import os
import sys

import msgspec

from trackgen.generate import generate
from trackgen.layouts import BadLayout
from trackgen.spec import Spec
from trackgen.vehicles import check_length

NICENESS = 5  # Laps come first, but an operator is waiting.


class Finding(msgspec.Struct, frozen=True):
    """An empty `problem` means a sound track. One with a `place` is a fault of the layout."""

    problem: str = ""
    place: tuple[str | int, ...] = ()


def examine(spec: Spec) -> Finding:
    try:
        check_length(generate(spec))
    except BadLayout as bad:
        return Finding(str(bad), (bad.key,) if bad.index is None else (bad.key, bad.index))
    except ValueError as error:
        return Finding(str(error))
    return Finding()


if __name__ == "__main__":
    os.nice(NICENESS)
    specs = msgspec.json.decode(sys.stdin.buffer.read(), type=list[Spec])
    sys.stdout.buffer.write(msgspec.json.encode([examine(spec) for spec in specs]))
