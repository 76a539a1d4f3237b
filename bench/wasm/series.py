"""What laps of WebAssembly modules cost: time, throughput, memory, and delay to built-in laps."""

import base64
import random
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import wasmtime
from tqdm import tqdm

from bench import traffic
from bench.baseline import f
from bench.figures import median_ms, report, require
from bench.throughput import LONE_LAPS, LONE_LAPS_PER_S, prepare, waits_ms
from bench.world import World, serving
from examples.kart.pilot import Pilot

JUDGED_LAPS = 2_000
WARM_UP_LAPS = 1_000
TOLD_LAPS = 20_000
SOAK_LAPS = 100_000
SOAK_PARTS = 10
MODULES = 50
ENDLESS_LAPS = 1_000
SKILL_OF_40_S = 0.7
ENDLESS = """(module (memory (export "memory") 1)
    (func (export "start") (param i32))
    (func (export "pose") (result i32) (i32.const 0))
    (func (export "step") (param i32 i32 i32) (result i32) (loop (br 0)) (i32.const 0)))"""


class Karts:
    """Publishes modules in place of the kart's, and makes laps for their boards."""

    def __init__(self, world: World, folder: Path) -> None:
        from bench.wasm.kart import build_kart, kart_ruleset

        self.world, self.folder = world, build_kart(folder)
        self.pilot, self.ruleset = Pilot(folder), kart_ruleset(folder)
        self.module = (folder / "kart.wasm").read_bytes()

    def publish(self, modules: dict[str, bytes]) -> list[Any]:
        """The board of a new event for each module."""
        from leaderboard.boards.ids import parse_board_id
        from leaderboard.boards.lookup import find_board

        controls = (
            (self.folder / "game.toml").read_text().partition("tick_rate")[2].split("\n\n")[0]
        )
        tables = ['[tracks.lagoon]\nfile = "lagoon.txt"']
        for name, module in modules.items():
            (self.folder / f"{name}.wasm").write_bytes(module)
            tables.append(f'[rulesets.{name}]\nmodule = "{name}.wasm"\ntick_rate{controls}')
            tables.append(f'[events.{name}]\nruleset = "{name}"\ntracks = ["lagoon"]')
        (self.folder / "bench.toml").write_text("\n".join(tables))
        self.world.server.rally("apply", self.folder / "bench.toml")
        time.sleep(2)  # Until every process, and this one, has learned of the edit.
        ids = [parse_board_id(f"event-{name}-race1") for name in modules]
        return [find_board(each, datetime.now(UTC)) for each in ids]

    def drive(self, skill: float) -> tuple[bytes, int]:
        lap = self.pilot.drive(random.getrandbits(60), skill)
        return self.ruleset.pack(lap["inputs"]), lap["time_ms"]

    def send(self, boards: list[Any], count: int) -> tuple[float, str]:
        """Distinct laps of random players, spread evenly over the boards."""
        from leaderboard.fairplay import tickets

        laps = []
        started_at = datetime.now(UTC) - timedelta(minutes=2)
        for number in tqdm(range(count), "Driving", unit=" laps", leave=False, disable=None):
            board, (packed, time_ms) = boards[number % len(boards)], self.drive(random.random())
            laps.append(
                {
                    "player": random.randint(1, self.world.players),
                    "board": board.name,
                    "packed": base64.b64encode(packed).decode(),
                    "time_ms": time_ms,
                    "ticket": tickets.issue(board, started_at),
                }
            )
        sent = traffic.single_laps(laps)
        outcome = traffic.timed(self.world, count, sent)
        traffic.check_laps(self.world, laps, sent)
        return outcome


def run(share: float = 1) -> None:
    """`share` scales the counts of laps, for a trial."""
    baseline = f()
    with serving(on_stack=True) as world, tempfile.TemporaryDirectory() as folder:
        prepare(world)
        karts = Karts(world, Path(folder))
        judging(karts, int(share * JUDGED_LAPS))
        boards = karts.publish({"karts": karts.module})
        karts.send(boards, int(share * WARM_UP_LAPS))
        rate, note = karts.send(boards, int(share * TOLD_LAPS))
        report("Kart laps told their rank, packed", rate / baseline, "F", note, at_least=0.25)
        soak(karts, int(share * SOAK_LAPS))
        beside_endless_laps(karts, int(share * LONE_LAPS))


def judging(karts: Karts, count: int) -> None:
    laps = [karts.drive(SKILL_OF_40_S) for _ in range(count)]

    def judge(lap: tuple[bytes, int]) -> None:
        require(not karts.ruleset.judge([lap])[0].reason, "a kart lap was rejected")

    seconds = sum(time_ms for _, time_ms in laps) / count / 1000
    note = f"{seconds:.1f} s and {len(karts.ruleset.unpack(laps[0][0]))} runs, in a new instance"
    report("Judging a kart lap, median", 1000 * median_ms(judge, laps), "µs", note, at_most=500)


def soak(karts: Karts, count: int) -> None:
    """A custom section gives each module a hash of its own, so each is compiled and kept."""
    world = karts.world
    modules = {f"kart-{n}": karts.module + b"\0\3\1n" + bytes([n]) for n in range(MODULES)}
    boards, before_mb, sizes_mb = karts.publish(modules), world.total_mb("worker"), []
    for _ in range(SOAK_PARTS):
        karts.send(boards, count // SOAK_PARTS)
        sizes_mb.append(world.total_mb("worker"))
    note = f"{before_mb:.0f} MB before, then {', '.join(f'{each:.0f}' for each in sizes_mb)}"
    name = f"A worker's memory, {count:,} laps of {MODULES} modules"
    report(name, max(sizes_mb) / sizes_mb[0], "times", note, at_most=1.1)


def beside_endless_laps(karts: Karts, count: int) -> None:
    from leaderboard.laps.storing import Entry
    from leaderboard.laps.submitting import submit
    from leaderboard.models import Lap
    from leaderboard.players.tokens import Caller

    world = karts.world
    idle_ms, idle_p99_ms = waits_ms(world, count, LONE_LAPS_PER_S)
    (board,) = karts.publish({"endless": bytes(wasmtime.wat2wasm(ENDLESS))})
    entries = [
        Entry(
            Caller(n, banned=False), board, karts.ruleset.pack([(n, 0, 0, 0)]), 1, from_server=True
        )
        for n in range(1, ENDLESS_LAPS + 1)
    ]
    submit(entries, datetime.now(UTC))
    busy_ms, p99_ms = waits_ms(world, count, LONE_LAPS_PER_S)
    found = set(Lap.objects.filter(board=board).values_list("verdict", "reason"))
    burning = {("pending", ""), ("rejected", "out_of_fuel")}
    require(found == burning, f"laps were not burning fuel throughout: {found}")
    note = f"p99 {p99_ms:.0f} ms; on an idle server {idle_ms:.0f} and {idle_p99_ms:.0f}"
    report("A built-in lap while modules burn fuel, median", busy_ms, "ms", note, at_most=15)
