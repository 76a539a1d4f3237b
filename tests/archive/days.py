from leaderboard.archive.closing import close_rounds


def next_day(game, days=1):
    """Moves on from noon to noon, and closes what is due."""
    game.wait(days=days)
    close_rounds(game.now)
