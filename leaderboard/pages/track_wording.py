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


def handling_changes(spec: Spec) -> list[tuple[str, str]]:
    """Each way in which the vehicle differs from the stock truck, as a multiple."""
    handling = asdict(spec.vehicle) if spec.vehicle else {}
    return [
        (name, f"\N{MULTIPLICATION SIGN}{value / STOCK:g}")
        for name, value in handling.items()
        if value != STOCK
    ]


def track_rules(spec: Spec) -> str:
    """How a race differs from one lap in the stock truck, or "" if it does not."""
    changes = [f"{name} {multiple}" for name, multiple in handling_changes(spec)]
    laps = [f"{spec.laps} laps"] if spec.laps > 1 else []
    return ", ".join(laps + changes).capitalize()
