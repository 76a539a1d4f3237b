"""Laps as a game's server sends them."""

from math import cos, sin, tau

BOARD = "event-cup-race1"


def loop(size=100.0, samples=41, middle=0.0):
    """A ghost with no more than it needs. It drives once round a bean."""
    turns = [tau * sample / (samples - 1) for sample in range(samples)]
    return {
        "x": [middle + size * 1.6 * cos(turn) for turn in turns],
        "y": [middle + size * (sin(turn) + 0.5 * cos(2 * turn)) for turn in turns],
    }


def timed(user, time_ms=30_000, board=BOARD, **more):
    return {"player": user.id, "board": board, "time_ms": time_ms, **more}


def rank(studio, *laps):
    """Sends laps that must be stored, has them ranked, and returns their ids."""
    results = studio.send(list(laps))
    assert [each["problem"] for each in results] == [None] * len(laps)
    studio.game.work()
    studio.game.work("modules")
    return [each["id"] for each in results]
