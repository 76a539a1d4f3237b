"""No Docker engine is needed: the client reads the file, and its commands run natively."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import pytest
import yaml
from websockets.sync.client import connect

from leaderboard import limits
from scripts.services import free_port
from scripts.throwaway import Embedded, Stores
from tests import ROOT
from tests.project.laps import Racer
from tests.servers import eventually, need

DOT_ENV = {
    "POSTGRES_PASSWORD": "only-for-this-test",
    "RALLY_SECRET_KEY": "0123456789abcdef" * 4,
    "RALLY_ALLOWED_HOSTS": "localhost",
}


def compose_config(variables):
    plugin = ["docker", "compose"]
    modern = shutil.which("docker") and not subprocess.call([*plugin, "version"])
    client = plugin if modern else [need("docker-compose")]
    with tempfile.NamedTemporaryFile("w") as dot_env:
        dot_env.writelines(f"{name}={value}\n" for name, value in variables.items())
        dot_env.flush()
        return subprocess.run(
            [*client, "--env-file", dot_env.name, "config"],
            cwd=ROOT,
            env={"PATH": os.environ["PATH"], "HOME": str(Path.home())},
            capture_output=True,
            text=True,
        )


@pytest.fixture(scope="module")
def services():
    done = compose_config(DOT_ENV)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


@pytest.mark.parametrize("name", DOT_ENV)
def test_there_is_no_built_in_secret_or_host(name):
    done = compose_config(DOT_ENV | {name: ""})
    assert done.returncode != 0
    assert "set it in .env" in done.stderr


def test_only_the_proxy_is_published_and_all_that_lasts_is_checked(services):
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    assert [name for name, each in services.items() if "healthcheck" not in each] == ["migrate"]
    assert "container_name" not in services["worker"]  # It would forbid --scale.
    assert re.search(r"^USER [1-9]", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_proxy_admits_the_largest_body_that_rally_does():
    mebibytes = re.search(r"client_max_body_size (\d+)m", (ROOT / "deploy/nginx.conf").read_text())
    assert int(mebibytes[1]) * 2**20 == limits.BATCH_BODY_BYTES


def test_the_proxy_and_web_have_room_for_their_sockets_and_streams(services):
    text = (ROOT / "deploy/nginx.conf").read_text()

    def setting(name):
        return int(re.search(rf"{name} (\d+)", text)[1])

    assert setting("worker_connections") >= 2 * (limits.STREAMS + limits.SOCKETS)
    files = {services[name]["ulimits"]["nofile"] for name in ("proxy", "web")}
    assert min(files) >= setting("worker_rlimit_nofile") >= setting("worker_connections")
    assert setting("proxy_read_timeout") > 2 * limits.KEEP_ALIVE_SECONDS


class Native(Embedded, Stores):
    """The compose file's services as local processes. Only addresses and paths are changed."""

    def __init__(self, services):
        super().__init__(durable=False)
        self.compose = services
        self.http_port, self.https_port = free_port(), free_port()
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{self.env['PATH']}"

    def start(self):
        Stores.start(self)
        local = {name: self.env[name] for name in ("DATABASE_URL", "REDIS_URL")}
        self.env |= self.compose["web"]["environment"] | local
        self.env["RALLY_TRUSTED_PROXIES"] = "127.0.0.1"
        subprocess.run(self.compose["migrate"]["command"], env=self.env, check=True)
        self.web = self.add_from_compose("web", "web")
        self.add_from_compose("beat", "beat")
        self.add_from_compose("worker", "worker-1")
        self.add_from_compose("worker", "worker-2")
        self.add_proxy()
        for service in self.services[2:]:
            service.start(wait=False)
        for service in self.services:
            service.wait_until_ready()

    def add_from_compose(self, name, instance):
        def local(word):
            word = word.replace("0.0.0.0", "127.0.0.1").replace("8000", str(self.port))
            return word.replace("/tmp/heartbeat", f"{self.folder}/{instance}.heartbeat")

        service = self.compose[name]
        heartbeat = local(service["environment"].get("RALLY_HEARTBEAT_FILE", ""))
        env = self.env | {"RALLY_HEARTBEAT_FILE": heartbeat}
        kind, *check = map(local, service["healthcheck"]["test"])

        def healthy():
            done = subprocess.run(check, shell=kind == "CMD-SHELL", env=env, capture_output=True)
            return done.returncode == 0

        return self.add(instance, list(map(local, service["command"])), healthy, env=env)

    def add_proxy(self):
        certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem"
        certify += " -out fullchain.pem -addext subjectAltName=DNS:localhost"
        subprocess.run([need("openssl"), *certify.split()], cwd=self.folder, check=True)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        text = (ROOT / "deploy/nginx.conf").read_text()
        for old, new in {
            "web:8000 resolve": f"127.0.0.1:{self.port}",
            "listen 80": f"listen 127.0.0.1:{self.http_port}",
            # Debian's nginx is older than the image's, and has HTTP/2 as an option of `listen`.
            "http2 on;": "",
            "listen 443": f"listen 127.0.0.1:{self.https_port} http2",
            "listen [::]:80": f"listen [::1]:{self.http_port}",
            "listen [::]:443": f"listen [::1]:{self.https_port}",
            "/etc/rally/tls": str(self.folder),
            "/dev/stdout": f"{self.folder}/access.log",
            "http {": "http {" + "".join(f"{kind}_temp_path {kind};" for kind in kinds),
        }.items():
            assert old in text
            text = text.replace(old, new)
        (self.folder / "nginx.conf").write_text(text)
        command = [need("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
        command += ["-g", "daemon off; pid nginx.pid;"]
        live = f"http://127.0.0.1:{self.http_port}/health/live"
        self.add("proxy", command, lambda: httpx.get(live).is_success)


def check_a_stream_passes(racer):
    """A proxy that buffered or compressed it would hold its events back."""
    with racer.api.stream("GET", f"/boards/{racer.board}/stream") as stream:
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert next(events)["total"] == 1
        racer.api.patch("/players/me", json={"name": "Renamed"}).raise_for_status()
        assert any(event["standings"][0]["player"]["name"] == "Renamed" for event in events)


def check_the_largest_game_file_passes(site, racer):
    key = site.rally("serverkey", "create", "--manage", "Builds").stdout.strip()
    body = {"toml": "[daily]\n".ljust(limits.GAME_FILE_BYTES), "dry_run": True}
    applied = racer.api.post("/server/game", json=body, headers={"Authorization": f"Bearer {key}"})
    assert applied.json()["events"][0]["name"] == "daily"


def check_a_socket_passes(racer, url, tls):
    code = racer.api.post("/rooms", json={"seed": 1}).json()["code"]
    token = racer.api.headers["Authorization"].split()[1]
    with connect(f"{url}/api/v1/rooms/{code}/live", ssl=tls) as live:
        live.send(json.dumps({"type": "hello", "token": token}))
        assert json.loads(live.recv(timeout=60))["code"] == code
        live.send('{"type": "ping", "t": 7}')
        assert any(json.loads(text).get("t") == 7 for text in live)


@pytest.mark.slow
@pytest.mark.stack
def test_the_compose_commands_and_the_proxy_run_a_race_over_tls(services):
    with Native(services) as site:
        site.rally("check", "--deploy", "--fail-level", "WARNING")
        url = f"https://localhost:{site.https_port}"
        tls = ssl.create_default_context(cafile=site.folder / "fullchain.pem")
        racer = Racer(site, url, verify=tls)

        with tls.wrap_socket(socket.socket(), server_hostname="localhost") as stalled:
            stalled.connect(("127.0.0.1", site.https_port))
            stalled.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
            assert racer.verdict(*racer.drive()) == "verified"

        check_a_stream_passes(racer)
        check_the_largest_game_file_passes(site, racer)
        check_a_socket_passes(racer, f"wss://localhost:{site.https_port}", tls)
        tls.set_alpn_protocols(["h2"])
        with tls.wrap_socket(socket.socket(), server_hostname="localhost") as modern:
            modern.connect(("127.0.0.1", site.https_port))
            assert modern.selected_alpn_protocol() == "h2"

        login = racer.api.get(f"{url}/admin/login/", headers={"X-Request-ID": "mine"})
        assert "Strict-Transport-Security" in login.headers
        assert "Secure" in login.headers["Set-Cookie"]
        request_id = login.headers["X-Request-ID"]
        eventually(lambda: request_id in (site.folder / "access.log").read_text())
        assert request_id != "mine"
        form = {"csrfmiddlewaretoken": login.cookies["csrftoken"]}
        assert racer.api.post(login.url, data=form, headers={"Origin": url}).status_code == 200

        httpx.get(f"http://[::1]:{site.http_port}/health/live").raise_for_status()
        eventually(lambda: '"address":"::1"' in (site.folder / "access.log").read_text())

        plain = httpx.get(f"http://localhost:{site.http_port}/admin/")
        assert plain.headers["Location"] == "https://localhost/admin/"
        huge = racer.api.post("/players", content=b" " * (limits.BATCH_BODY_BYTES + 1))
        assert (huge.status_code, huge.json()["code"]) == (413, "too_large")

        assert site.web.stop() == 0
        away = racer.api.get("/days/today")
        assert (away.status_code, away.json()["code"]) == (503, "unavailable")
        assert away.headers["Content-Type"] == "application/problem+json"
