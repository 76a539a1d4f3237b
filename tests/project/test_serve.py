import os
import re
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress

import httpx
import pytest

from scripts.services import free_port, is_alive
from scripts.throwaway import RALLY
from tests.project.laps import Racer
from tests.servers import eventually

SECURITY_HEADERS = (
    "Content-Security-Policy",
    "Strict-Transport-Security",
    "X-Content-Type-Options",
    "X-Frame-Options",
)


def answers(server):
    with suppress(httpx.HTTPError):
        return httpx.get(f"{server.url}/health/live").is_success


def stall(server, path="/admin/login/"):
    upload = socket.create_connection(("127.0.0.1", server.port))
    head = f"Host: localhost\r\nCookie: csrftoken={'a' * 32}\r\nContent-Length: 100"
    head += "\r\nContent-Type: application/x-www-form-urlencoded"
    upload.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n\r\n{{".encode())
    return upload


def test_the_greeting_has_a_command_that_works_as_pasted(server):
    command = re.search(r"Drive a lap: +(.+)", server.web.output())[1]
    done = subprocess.run(
        command,
        shell=True,
        env={"PATH": os.environ["PATH"]},
        cwd=server.folder,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert b"verified" in (done.stdout + done.stderr).lower()
    assert "moderator NAME" in server.web.output()


def test_a_busy_port_is_one_line(server):
    done = server.rally("serve", "--port", server.port, check=False)
    assert done.returncode == 1
    assert re.fullmatch(rf".*{server.port}: Address already in use.*--port.*\n", done.stderr)


@pytest.mark.embedded
def test_a_data_folder_has_one_server(server):
    done = server.rally("serve", "--port", free_port(), check=False)
    assert re.fullmatch(r".*Another server is using.*\n", done.stderr)


@pytest.mark.embedded
def test_the_demo_fills_todays_board(start_server):
    racer = Racer(start_server(serve=["--demo"]))
    assert eventually(lambda: racer.ranking()["total"] > 1)


def test_stalled_uploads_and_streams_stop_neither_the_site_nor_its_shutdown(start_server):
    server = start_server(RALLY_WEB_THREADS="4", RALLY_WEB_PROCESSES="1")
    family = [process for service in server.services for process in service.family()]
    with ExitStack() as uploads:
        for path in ["/admin/login/", "/api/v1/players"] * 6:
            uploads.enter_context(stall(server, path))
        stream = uploads.enter_context(
            httpx.stream("GET", f"{server.url}/api/v1/boards/today-set/stream", timeout=30)
        )
        signed_up = httpx.post(f"{server.url}/api/v1/players", json={"name": "Prompt"}, timeout=30)
        assert signed_up.status_code == 201
        for service in reversed(server.services):
            assert service.stop() == 0, service.output()
            assert not re.search("Traceback|panic", service.output())
        assert stream.read().startswith(b"data:")  # It raises if the stream was cut, not ended.
    assert not any(map(is_alive, family))


@pytest.mark.embedded
def test_a_dead_web_process_is_replaced_and_none_outlives_the_server(start_server):
    server = start_server()
    first = max(server.web.family()[1:], key=lambda process: process.num_threads())
    first.kill()
    eventually(lambda: not is_alive(first) and answers(server))

    family = server.web.family()
    family[0].kill()
    eventually(lambda: not any(map(is_alive, family)))
    server.web.start()
    assert answers(server)


@pytest.mark.embedded
def test_it_outlives_its_terminal_under_nohup_and_a_low_limit_on_files(start_server):
    shell = ["sh", "-c", 'ulimit -S -n 256; exec nohup "$0" "$@"']
    server = start_server(command=[*shell, *RALLY])
    assert answers(server)
    family = server.web.family()
    for process in family:
        process.send_signal(signal.SIGHUP)
    with ExitStack() as idle:
        for _ in range(300):
            idle.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        assert Racer(server).verdict({"inputs": [[1, 0, 0]], "time_ms": 1}) == "rejected"
    assert server.web.family() == family


@pytest.mark.embedded
def test_the_api_follows_the_host_and_https_rules_and_has_the_headers_of_pages(start_server):
    server = start_server(
        RALLY_ALLOWED_HOSTS="rally.example", RALLY_HTTPS="true", RALLY_TRUSTED_PROXIES="127.0.0.1"
    )
    right = {"Host": "rally.example", "X-Forwarded-Proto": "https, http"}
    page = httpx.get(server.url, headers=right).headers
    for path in ("days/today", "boards/today-race1/ranking", "laps/1"):
        url = f"{server.url}/api/v1/{path}"
        assert httpx.get(url, headers=right | {"Host": "other.example"}).status_code == 400
        plain = httpx.get(url, headers={"Host": "rally.example"})
        assert plain.headers["Location"] == f"https://rally.example/api/v1/{path}"
        reply = httpx.get(url, headers=right)
        assert reply.status_code == (404 if "laps" in path else 200)
        for name in SECURITY_HEADERS:
            assert reply.headers[name] == page[name]
