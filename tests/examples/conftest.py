import pytest

from bench.wasm.kart import build_kart
from examples.kart.pilot import Pilot
from tests.servers import need


@pytest.fixture(scope="session")
def kart(tmp_path_factory):
    """A built copy of examples/kart. A test that uses it is `slow`, since it needs a compiler."""
    need("clang")
    need("wasm-ld")
    return build_kart(tmp_path_factory.mktemp("kart"))


@pytest.fixture(scope="session")
def pilot(kart):
    return Pilot(kart)
