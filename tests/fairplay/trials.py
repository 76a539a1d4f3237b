"""One trial of the near-copy rules, on one track with a board of simulated laps."""

import random
from collections import defaultdict
from typing import NamedTuple

from leaderboard.replay.compiled import judge
from leaderboard.replay.fingerprints import fingerprints
from leaderboard.replay.inputs import pack
from leaderboard.replay.likeness import likeness, outline
from leaderboard.rulesets.likeness import CERTAIN_SHARE
from tests.fairplay.forgeries import ALTERATIONS, forge, honest_lap, newcomer_lap, scraping_lap

DRIVERS = ("bot", "bot on keys", "newcomer on keys")
HONEST = (*DRIVERS, "wall scraper")
_TURNS = HONEST + ("bot",) * 6


class Result(NamedTuple):
    degree: float
    certainty: float
    shares_a_fingerprint: bool

    @property
    def is_flagged(self):
        return self.degree >= 1

    @property
    def is_removed_at_the_top(self):
        return self.certainty >= CERTAIN_SHARE

    @property
    def is_removed_at_any_rank(self):
        return self.is_removed_at_the_top and self.shares_a_fingerprint


def trial(track, *, honest_laps, copies, medals=()):
    """The result of each lap tried, by kind.

    Half of the bots have the highest skill, and so aim at one and the same line. An honest lap is
    compared with every earlier one, and with the medals. A copy counts only as like its own source.
    """
    chance = random.Random(track.id)
    seed = chance.getrandbits(32)

    def study(lap):
        """Its outline and fingerprints, or None if it does not finish."""
        [verdict] = judge(track, [(lap, None)])
        return verdict.time_ms and (outline(track, lap), {*fingerprints(lap, verdict.tick, seed)})

    def compare(lap, sources):
        found = [likeness(lap[0], source[0]) for source in sources]
        return Result(
            max((each.degree for each in found), default=0),
            max((each.certainty for each in found), default=0),
            any(lap[1] & source[1] for source in sources),
        )

    ghosts = [pack(lap.inputs) for lap in medals]
    studied, driven, results = [study(ghost) for ghost in ghosts], [], defaultdict(list)
    while len(studied) < len(ghosts) + honest_laps:
        kind = chance.choice(_TURNS)
        lap = _honest(kind, track, chance)
        if seen := study(lap):
            results[kind].append(compare(seen, studied))
            studied.append(seen)
            driven += [lap] * (kind in DRIVERS)
    for alteration in ALTERATIONS:
        for number in range(copies):
            source = chance.choice(ghosts if ghosts and number % 5 == 0 else driven)
            if copy := forge(alteration, track, source, chance):
                results[alteration].append(compare(study(copy), [study(source)]))
    return results


def _honest(kind, track, chance):
    if kind == "newcomer on keys":
        return newcomer_lap(track, chance)
    if kind == "wall scraper":
        return scraping_lap(track, chance)
    skill = chance.choice((1, chance.uniform(0.7, 1), 1, chance.random()))
    return honest_lap(track, chance.getrandbits(60), skill, keyboard=kind == "bot on keys")


def count(results, kinds, outcome):
    """How many laps of these kinds have this outcome of `Result`, and how many there are."""
    found = [getattr(result, outcome) for kind in kinds for result in results[kind]]
    return sum(found), len(found)
