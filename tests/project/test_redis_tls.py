"""Rally's own Redis client and Celery's both verify the server."""

import subprocess
from contextlib import closing

import pytest

from scripts.services import free_port
from scripts.throwaway import Embedded
from tests.servers import need

pytestmark = pytest.mark.stack

CONNECT = """
from leaderboard.infra.redis_client import Script
from rally.celery import app
for connect in (lambda: Script("return 1")([]), lambda: app.connection().channel()):
    try:
        connect()
        print("connected")
    except Exception as error:
        print("refused" if "certificate" in f"{error} {error.__cause__}" else repr(error))
"""


@pytest.fixture(scope="module")
def tls_redis():
    """Its certificate is self-signed, for the name localhost alone."""
    place, port = Embedded(DATABASE_URL="postgres://unused/db"), free_port()
    with closing(place):
        make = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
        command = [need("openssl"), *make.split(), "-addext", "subjectAltName=DNS:localhost"]
        subprocess.run(command, cwd=place.folder, check=True, capture_output=True)
        options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
        options += " --tls-cert-file cert.pem --tls-key-file key.pem"
        command = [need("redis-server"), *options.split()]
        server = place.add("redis", command, lambda: "Ready to accept" in server.output())
        server.start()
        yield place, port


@pytest.mark.parametrize(
    ("address", "outcome"),
    [
        ("localhost:{}/0", "refused"),
        ("127.0.0.1:{}/0?ssl_ca_certs=cert.pem", "refused"),
        ("localhost:{}/0?ssl_ca_certs=cert.pem&health_check_interval=10", "connected"),
    ],
)
def test_only_a_trusted_certificate_for_the_right_name_is_accepted(tls_redis, address, outcome):
    place, port = tls_redis
    given = {"REDIS_URL": f"rediss://{address.format(port)}", "RALLY_SECRET_KEY": "abcdef" * 10}
    done = place.rally("shell", "-v0", "-c", CONNECT, env=place.env | given)
    assert done.stdout.splitlines() == [outcome] * 2
