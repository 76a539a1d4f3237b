"""A simulated newcomer at a keyboard: full lock or none, acting on what it saw a moment ago."""

import random
from collections import deque
from math import atan2, dist, hypot

from leaderboard.replay.centre import centre_line
from leaderboard.replay.inputs import THROTTLE
from leaderboard.replay.physics import state as at
from leaderboard.replay.physics.tick import reset, step
from leaderboard.rulesets.inputs import MAX_TICKS


def keyboard_lap(track, lag_ticks=12, buttons=THROTTLE, seed=0, look_ticks=34, record=None):
    """The final state. It never brakes, holds a key for 4 to 9 ticks, and misjudges angles.

    Each tick's inputs are added to the list `record`, if there is one.
    """
    line, chance = centre_line(track), random.Random(seed)
    state = [0] * at.STATE_SIZE
    reset(state, track.course)
    seen = deque([state.copy()], lag_ticks + 1)
    pressed = deque([0], lag_ticks or 1)
    point = steer = held = 0
    while not state[at.FINISH_MS] and state[at.TICK] < MAX_TICKS:
        if held == 0:
            x, y, vx, vy, hx, hy = (value / at.ONE for value in seen[0][at.X : at.HEADING_Y + 1])
            place = x + vx * lag_ticks, y + vy * lag_ticks
            while dist(place, line[(point + 1) % len(line)]) < dist(place, line[point % len(line)]):
                point += 1
            ahead = round((30 + hypot(vx, vy) * look_ticks) / 40)
            aim_x, aim_y = line[(point + ahead) % len(line)]
            dx, dy = aim_x - place[0], aim_y - place[1]
            error = atan2(hx * dy - hy * dx, hx * dx + hy * dy) + chance.gauss(0, 0.08)
            error -= sum(pressed) * 0.004  # It has a rough feel for the keys it has just pressed.
            steer = 0 if abs(error) < 0.14 else 8 if error > 0 else -8
            held = chance.randint(4, 9)
        step(state, track.course, steer, buttons)
        if record is not None:
            record.append((1, steer, buttons))
        held -= 1
        seen.append(state.copy())
        pressed.append(steer)
    return state
