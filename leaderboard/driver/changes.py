"""The changes that the search for par tries on a route. Kernels call this."""

from leaderboard.driver import routes
from leaderboard.driver.routes import Floats

DRAWS = 5  # numbers from 0 to 1 that choose a change


def change(route: Floats, draws: Floats) -> None:
    """Move a stretch of the line, alter its speed limit, or move nitro to or from it."""
    count = route.shape[1]
    kind, amount = draws[0], 2 * draws[1] - 1
    middle, elsewhere = int(draws[2] * count), int(draws[3] * count)
    reach = 1 + int(draws[4] * 7)
    if kind < 0.55:
        bulge(route, routes.OFFSET, middle, reach + 2, 30 * amount)
    elif kind < 0.7:
        bulge(route, routes.LIMIT, middle, reach + 1, 3 * amount)
    elif kind < 0.85:
        set_boost(route, middle, reach, amount > 0)
    else:
        set_boost(route, elsewhere, reach, False)
        set_boost(route, middle, reach, True)


def bulge(route: Floats, row: int, middle: int, reach: int, height: float) -> None:
    for away in range(1 - reach, reach):
        ease = 1 - away * away / (reach * reach)
        route[row, (middle + away) % route.shape[1]] += height * ease * ease


def set_boost(route: Floats, first: int, length: int, on: bool) -> None:
    for point in range(first, first + length):
        route[routes.BOOST, point % route.shape[1]] = on


def copy_choices(source: Floats, target: Floats) -> None:
    for row in range(routes.OFFSET, routes.ROWS):
        for point in range(source.shape[1]):
            target[row, point] = source[row, point]
