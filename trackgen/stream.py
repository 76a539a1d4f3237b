"""The one stream of random choices behind a track: FNV-1a starts mulberry32."""

_WORD = 2**32


def fnv1a(text: str) -> int:
    value = 0x811C9DC5
    for byte in text.encode():
        value = (value ^ byte) * 0x01000193 % _WORD
    return value


class Stream:
    def __init__(self, seed: str | int) -> None:
        self._state = fnv1a(seed) if isinstance(seed, str) else seed

    def word(self) -> int:
        """The next 32 bits."""
        self._state = value = (self._state + 0x6D2B79F5) % _WORD
        value = (value ^ value >> 15) * (value | 1) % _WORD
        value ^= (value + (value ^ value >> 7) * (value | 61)) % _WORD
        return value ^ value >> 14

    def integer(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + self.word() * (high - low + 1) // _WORD

    def real(self, low: float, high: float) -> float:
        return low + (high - low) * (self.word() / _WORD)
