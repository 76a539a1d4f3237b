"""One trial of the near-copy rule, on one track with a board of simulated laps."""

import random
from collections import defaultdict

from leaderboard.fairplay.likeness import likeness, outline
from leaderboard.replay.inputs import pack
from tests.fairplay.forgeries import ALTERATIONS, forge, honest_lap

HONEST = ("bot", "keyboard")


def trial(track, *, board_laps, honest_laps, copies, medals=()):
    """The degree of likeness of each lap tried, by kind. From 1 up, it would be flagged.

    Half of the board has the highest skill, and so aims at one and the same line. An honest lap
    is compared with the whole board. A copy counts only as like its own source.
    """
    chance = random.Random(track.id)

    def honest(keyboard):
        skill = chance.choice((1, chance.uniform(0.7, 1)))
        return honest_lap(track, chance.getrandbits(60), skill, keyboard)

    ghosts = [pack(lap.inputs) for lap in medals]
    board = [honest(keyboard=number % 10 == 0) for number in range(board_laps)]
    outlines = [outline(track, lap) for lap in board + ghosts]
    degrees = defaultdict(list)
    for number in range(honest_laps):
        kind = "keyboard" if number % 4 == 0 else "bot"
        lap = outline(track, honest(keyboard=kind == "keyboard"))
        degrees[kind].append(max(likeness(lap, other).degree for other in outlines))
    for alteration in ALTERATIONS:
        for number in range(copies):
            source = chance.choice(ghosts if ghosts and number % 5 == 0 else board)
            if copy := forge(alteration, track, source, chance):
                found = likeness(outline(track, copy), outline(track, source))
                degrees[alteration].append(found.degree)
    return degrees


def flagged(degrees, kinds):
    """How many laps of these kinds would be flagged, and how many there are."""
    found = [degree for kind in kinds for degree in degrees[kind]]
    return sum(degree >= 1 for degree in found), len(found)
