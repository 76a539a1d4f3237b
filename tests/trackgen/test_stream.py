import pytest

from trackgen.stream import Stream, fnv1a


@pytest.mark.parametrize(
    ("text", "expected"), [("", 0x811C9DC5), ("a", 0xE40C292C), ("foobar", 0xBF9CF968)]
)
def test_the_hash_is_standard_fnv1a(text, expected):
    assert fnv1a(text) == expected


def test_whole_numbers_reach_both_ends_of_their_range_and_no_further():
    stream = Stream(1)
    assert {stream.integer(32, 44) for _ in range(500)} == set(range(32, 45))
