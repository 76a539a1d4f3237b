from leaderboard.archive.closing import close_days


def next_day(game, days=1):
    """Moves on from noon to noon, and closes what is due."""
    game.wait(days=days)
    close_days(game.now)
