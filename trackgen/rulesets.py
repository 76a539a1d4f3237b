"""How a spec and a track name a ruleset other than the built-in physics."""

import hashlib

import msgspec

TRUSTED = "trusted"  # the name of the ruleset in which a game's own server times the laps


class File(msgspec.Struct, frozen=True, omit_defaults=True):
    """A module or a studio's track. Only a track that a server has sent has the `url`."""

    sha256: str
    size: int
    url: str = ""

    @classmethod
    def of(cls, content: bytes) -> "File":
        return cls(hashlib.sha256(content).hexdigest(), len(content))


class Control(msgspec.Struct, frozen=True):
    name: str
    min: int
    max: int


class WebAssembly(msgspec.Struct, frozen=True, tag_field="kind", tag="webassembly"):
    """A studio's physics. A lap has at most `max_ticks`, and its runs hold `controls` in order."""

    name: str
    module: File
    tick_rate: int
    controls: tuple[Control, ...]
    max_ticks: int


class Trusted(msgspec.Struct, frozen=True, tag_field="kind", tag=TRUSTED):
    """The game's own server times each lap, and nothing is replayed."""


StudioRuleset = WebAssembly | Trusted
