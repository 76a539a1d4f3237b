import os
import re
import socket
import subprocess
from contextlib import ExitStack, suppress

import httpx
import pytest

from scripts.services import free_port, is_alive
from tests.project.laps import Racer
from tests.servers import eventually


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


def test_stalled_uploads_stop_neither_the_site_nor_its_shutdown(start_server):
    server = start_server(RALLY_WEB_THREADS="4", RALLY_WEB_PROCESSES="1")
    family = [process for service in server.services for process in service.family()]
    with ExitStack() as uploads:
        for path in ["/admin/login/", "/api/v1/players"] * 6:
            uploads.enter_context(stall(server, path))
        signed_up = httpx.post(f"{server.url}/api/v1/players", json={"name": "Prompt"}, timeout=30)
        assert signed_up.status_code == 201
        for service in reversed(server.services):
            assert service.stop() == 0, service.output()
            assert not re.search("Traceback|panic", service.output())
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


@pytest.mark.stack
def test_with_a_core_for_each_web_process_each_keeps_to_its_own(start_server):
    allowed = os.sched_getaffinity(0)
    cores = sorted(allowed)[:2]
    os.sched_setaffinity(0, cores)
    try:
        server = start_server(RALLY_WEB_PROCESSES=str(len(cores)))
    finally:
        os.sched_setaffinity(0, allowed)

    def serving():
        return [each for each in server.web.family()[1:] if each.num_threads() > 1]

    def have_a_core_each():
        return sorted(each.cpu_affinity() for each in serving()) == [[core] for core in cores]

    eventually(have_a_core_each)
    first = serving()[0]
    first.kill()
    eventually(lambda: not is_alive(first) and first not in server.web.family())
    eventually(have_a_core_each)
