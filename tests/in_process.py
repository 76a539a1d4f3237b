"""Fixtures for granian in this process, where a test can shorten the limits and move the clock."""

import socket
from contextlib import ExitStack

import httpx
import pytest
from granian.constants import Interfaces
from granian.server.embed.asyncio import Server

from scripts.services import free_port
from tests import asgi
from tests.servers import eventually


@pytest.fixture(scope="module")
def port():
    port = free_port()
    server = Server(asgi.application(), port=port, interface=Interfaces.ASGINL, log_enabled=False)
    serving = asgi.start(server.serve())
    eventually(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
    yield port
    asgi.event_loop().call_soon_threadsafe(server.stop)
    serving.result()


@pytest.fixture
def api(game, port):
    with httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=60) as client:
        yield client


@pytest.fixture
def connect(port):
    with ExitStack() as opened:

        def connect(request):
            link = opened.enter_context(socket.create_connection(("127.0.0.1", port), timeout=60))
            link.sendall(request)
            return link

        yield connect
