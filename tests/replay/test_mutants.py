"""The vectors catch a port with any one slip in it."""

import itertools
from pathlib import Path

from tests.replay.listings import LAPS, SOURCE, stretches
from tests.replay.mutants import PRELUDE, mutants

LISTINGS = compile(PRELUDE + SOURCE, "listings", "exec")
MOST_TURNS = 10_000
EQUIVALENT = Path(__file__).with_name("equivalent_mutants.txt").read_text().splitlines()


def port_with(definition):
    port = {"turns": itertools.count()}
    exec(LISTINGS, port)
    # A slip can make a loop endless. This port then divides by zero.
    exec(definition.replace("while ", f"while 1 / ({MOST_TURNS} - next(turns)) and "), port)
    return port


def fails(stretch, port):
    try:
        return not stretch.passes(port)
    except (ArithmeticError, AssertionError, LookupError, NameError, ValueError):
        return True


def survivors(candidates):
    queue = sorted((each for lap in LAPS for each in stretches(lap)), key=lambda s: len(s.controls))
    for mutant in candidates:
        port = port_with(mutant.definition)
        catcher = next((index for index, each in enumerate(queue) if fails(each, port)), None)
        if catcher is None:
            yield mutant
        else:
            queue.insert(0, queue.pop(catcher))  # Neighbouring slips tend to fail the same stretch.


def test_only_slips_that_change_no_replay_pass_the_vectors():
    passing = [mutant.line for mutant in survivors(mutants(SOURCE))]
    assert sorted(passing) == sorted(line for line in EQUIVALENT if line and line[0] != "#")
