"""How pages name a track, its vehicle and its number of laps."""

from msgspec.structs import asdict

from trackgen.spec import Spec
from trackgen.track import STOCK


def name_in_words(name: str) -> str:
    """A name from the game file, such as `old-quarry`."""
    return name.replace("-", " ").capitalize()


def track_title(spec: Spec) -> str:
    """For a hand-made track or a circuit. Any other goes by its board's title."""
    if spec.layout:
        return name_in_words(str(spec.seed))
    return f"Circuit {spec.seed}{', with hills' if spec.hills else ''}"


def track_rules(spec: Spec) -> str:
    """How a race differs from one lap in the stock truck, or "" if it does not."""
    handling = asdict(spec.vehicle) if spec.vehicle else {}
    changes = [
        f"{name} \N{MULTIPLICATION SIGN}{value / STOCK:g}"
        for name, value in handling.items()
        if value != STOCK
    ]
    laps = [f"{spec.laps} laps"] if spec.laps > 1 else []
    return ", ".join(laps + changes).capitalize()
