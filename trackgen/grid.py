"""The starting grid, which is the same on both kinds of track."""

# For each slot: how far it is behind the line, and how far to the right of the centre line.
SLOTS = tuple((behind, right) for behind in (45, 125, 205, 285) for right in (-45, 45))
