"""Every cache is bounded."""

import ast
import re

from leaderboard.infra.caches import Cache, remembering
from tests import ROOT

UNBOUNDED = re.compile(r"(functools\.)?(cache|lru_cache\((maxsize=)?None\))|cached\(\{\}.*")
# No client chooses their arguments.
FEW_KEYS = {"latency", "secret_key", "_admit", "_any_runs", "_client", "_table", "_undecoded"}


def unbounded_in(source):
    return {
        node.name
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef)
        and ast.unparse(node.args)
        and any(UNBOUNDED.fullmatch(ast.unparse(each)) for each in node.decorator_list)
    }


def test_no_function_remembers_its_arguments_without_a_bound():
    assert unbounded_in("@cache\ndef leak(key): ...\n@cache\ndef once(): ...") == {"leak"}
    files = [
        file for top in ("rally", "leaderboard", "trackgen") for file in (ROOT / top).rglob("*.py")
    ]
    assert set().union(*(unbounded_in(file.read_text("utf-8")) for file in files)) <= FEW_KEYS


def test_a_cache_keeps_no_more_than_its_weight():
    cache = Cache(10, weigh=len)
    for key in range(100):
        cache.put(key, b"four")
    assert [key for key in range(100) if cache.get(key)] == [98, 99]


def test_a_value_too_heavy_to_keep_is_still_returned():
    cache = Cache(3, weigh=len)
    assert (cache.put("key", b"four"), cache.get("key")) == (b"four", None)


def test_a_short_text_is_parsed_once_and_a_long_one_is_not_kept():
    parse = remembering(str.split)
    assert parse("a b") is parse("a b")
    assert parse("a " * 100) is not parse("a " * 100)
