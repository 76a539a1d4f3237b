"""Replay in a child process, for laps that may be what kills a worker."""

import signal
import subprocess
import sys
from collections.abc import Sequence

import msgspec

from leaderboard.rulesets.interface import ReadFile
from leaderboard.rulesets.lookup import ruleset_for, warm_up
from leaderboard.rulesets.verdicts import Verdict
from trackgen.rulesets import File
from trackgen.spec import Spec

Lap = tuple[Spec, bytes, int]  # a track, packed inputs and the claimed time


def judge(laps: Sequence[Lap], read_file: ReadFile) -> list[Verdict | None]:
    """A verdict for each lap, or None for one that ended the process that replayed it."""
    verdicts: list[Verdict | None] = []
    needed = {file for spec, *_ in laps for file in ruleset_for(spec, read_file).files()}
    files = {file.sha256: read_file(file) for file in needed}
    while rest := laps[len(verdicts) :]:
        command = [sys.executable, "-m", __name__]
        given = msgspec.json.encode([rest, files])
        child = subprocess.run(command, input=given, stdout=subprocess.PIPE)
        lines = child.stdout.splitlines()
        if not lines or -child.returncode in (signal.SIGINT, signal.SIGTERM):
            raise RuntimeError(f"The replay process ended with {child.returncode}, not for a lap.")
        verdicts += [msgspec.json.decode(line, type=Verdict) for line in lines[1:]]
        if len(verdicts) < len(laps):
            verdicts.append(None)
    return verdicts


def _main() -> None:
    warm_up()
    laps, files = msgspec.json.decode(
        sys.stdin.buffer.read(), type=tuple[list[Lap], dict[str, bytes]]
    )

    def read_file(file: File) -> bytes:
        return files[file.sha256]

    print("ready", flush=True)
    for spec, inputs, time_ms in laps:
        [verdict] = ruleset_for(spec, read_file).judge([(inputs, time_ms)])
        print(msgspec.json.encode(verdict).decode(), flush=True)


if __name__ == "__main__":
    _main()
