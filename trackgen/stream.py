"""The one stream of random choices behind a track: FNV-1a starts mulberry32."""

_WORD = 2**32
STEP = 0x6D2B79F5
# For a circuit whose seed is text. With the usual step, the seed's hash would often be the number
# of the same circuit, on which a room could then race the laps that its round has published.
TEXT_CIRCUIT_STEP = 0x9E3779B9


def fnv1a(text: str) -> int:
    value = 0x811C9DC5
    for byte in text.encode():
        value = (value ^ byte) * 0x01000193 % _WORD
    return value


class Stream:
    def __init__(self, seed: str | int, step: int = STEP) -> None:
        self._step = step
        self._state = fnv1a(seed) if isinstance(seed, str) else seed

    def word(self) -> int:
        """The next 32 bits."""
        self._state = value = (self._state + self._step) % _WORD
        value = (value ^ value >> 15) * (value | 1) % _WORD
        value ^= (value + (value ^ value >> 7) * (value | 61)) % _WORD
        return value ^ value >> 14

    def integer(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + self.word() * (high - low + 1) // _WORD

    def real(self, low: float, high: float) -> float:
        return low + (high - low) * (self.word() / _WORD)
