"""Sends prepared requests over loopback, and keeps the replies to check after the clock stops.

It shares the server's cores, so it does as little as it can.
"""

import gc
import resource
import selectors
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

REPLY_WAIT_S = 60


def request(path: str, body: bytes | None = None, token: str = "") -> bytes:
    lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", "Host: 127.0.0.1"]
    if token:
        lines.append(f"Authorization: Bearer {token}")
    if body is not None:
        lines += ["Content-Type: application/json", f"Content-Length: {len(body)}"]
    return "\r\n".join([*lines, "", ""]).encode() + (body or b"")


@dataclass
class Load:
    """Each request is sent once, as fast as replies come or at `per_second`."""

    requests: Sequence[bytes]
    connections: int = 64
    per_second: float | None = None
    # For each request, one that its client sends first, and that must succeed.
    first: Sequence[bytes] = ()
    # The request's index, the status and the body.
    replies: list[tuple[int, int, bytes]] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)  # from when each was due
    sent: int = 0


def run(port: int, main: Load, beside: Load | None = None) -> float:
    """Runs until `main` is answered, and returns the seconds taken."""
    gc.freeze()  # Or a pause to walk the prepared laps would count against the server.
    loads = [main, beside] if beside else [main]
    idle = [[connect(port) for _ in range(load.connections)] for load in loads]
    bodies: dict[bytes, bytes] = {}  # Equal replies share their memory.
    busy: dict[socket.socket, tuple[int, int, bytearray]] = {}
    at_first: set[socket.socket] = set()
    due_at: dict[socket.socket, float] = {}
    is_paced = any(load.per_second for load in loads)
    with selectors.DefaultSelector() as selector:
        for link in (link for links in idle for link in links):
            selector.register(link, selectors.EVENT_READ, link)
        started = heard = time.perf_counter()
        while len(main.replies) < len(main.requests) or busy:
            now = time.perf_counter()
            for which, load in enumerate(loads if len(main.replies) < len(main.requests) else ()):
                due = len(load.requests)
                if load.per_second:
                    due = min(due, int((now - started) * load.per_second) + 1)
                while idle[which] and load.sent < due:
                    link = idle[which].pop(0)  # In turn, as the server closes one left idle.
                    link.sendall((load.first or load.requests)[load.sent])
                    if load.first:
                        at_first.add(link)
                    due_at[link] = started + load.sent / load.per_second if load.per_second else now
                    busy[link] = which, load.sent, bytearray()
                    load.sent += 1
            for key, _ in selector.select(0.002 if is_paced else 1):
                link, heard = key.data, now
                if not (data := link.recv(1 << 16)):
                    raise ConnectionError("The server closed a connection.")
                which, index, buffer = busy[link]
                buffer += data
                if (body := _whole_body(buffer)) is None:
                    continue
                status, load = int(buffer[9:12]), loads[which]
                if link in at_first and status < 300:
                    at_first.remove(link)
                    buffer.clear()
                    link.sendall(load.requests[index])
                    continue
                load.replies.append((index, status, bodies.setdefault(body, body)))
                load.seconds.append(time.perf_counter() - due_at[link])
                del busy[link]
                idle[which].append(link)
            if now - heard > REPLY_WAIT_S:
                raise TimeoutError("The server stopped answering.")
        elapsed_s = time.perf_counter() - started
    for link in (link for links in idle for link in links):
        link.close()
    return elapsed_s


def connect(port: int) -> socket.socket:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    link = socket.create_connection(("127.0.0.1", port))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return link


def _whole_body(reply: bytearray) -> bytes | None:
    head_end = reply.find(b"\r\n\r\n")
    if head_end < 0:
        return None
    at = reply.find(b"content-length: ", 0, head_end) + 16
    if at < 16:  # Only the fixed view's replies are chunked, and only their status is checked.
        return b"" if reply.endswith(b"\r\n0\r\n\r\n") else None
    length = int(reply[at : reply.index(b"\r", at)])
    return bytes(reply[head_end + 4 :]) if len(reply) >= head_end + 4 + length else None
