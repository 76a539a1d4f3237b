"""Hangs up on stalled uploads, which would otherwise take every thread.

granian has no timeout for a body, and does not say which connection a request came on. So the
kernel is asked which of that address's unanswered connections has been silent the longest.
"""

import socket
import struct
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import structlog

# Waits are counted in looks, not read off a clock, so that a paused process blames no client.
LOOK_EVERY_S = 0.25
MOST_LOOKS = 240
MOST_LOOKS_WHEN_CROWDED = 12  # Honest uploads wait a second or two on a busy machine.
# Of Linux's struct tcp_info: state, last_data_sent, last_data_recv and data_segs_out.
TCP_INFO = struct.Struct("B43xI4xI100xI")
ESTABLISHED = 1

log = structlog.get_logger(__name__)


class Upload:
    """Stands in for `wsgi.input`, and shows the watch when it is waiting for the client."""

    waiting: set["Upload"] = set()

    def __init__(self, environ: dict[str, Any]) -> None:
        self.stream: BinaryIO = environ["wsgi.input"]
        self.ends = (environ["REMOTE_ADDR"], environ["SERVER_PORT"])
        self.looks = 0
        self.is_cut = False

    def read(self, size: int) -> bytes:
        self.waiting.add(self)
        try:
            body = self.stream.read(size)
        finally:
            self.waiting.remove(self)
        if self.is_cut:
            raise TimeoutError("The upload stalled.")
        return body

    def readline(self, size: int) -> bytes:
        return self.stream.readline(size)


def watch(threads: int) -> NoReturn:
    while True:
        time.sleep(LOOK_EVERY_S)
        waiting = Upload.waiting.copy()
        for upload in waiting:
            upload.looks += 1
        stalled = [upload for upload in waiting if upload.looks >= MOST_LOOKS_WHEN_CROWDED]
        if len(stalled) < threads / 2:
            stalled = [upload for upload in stalled if upload.looks >= MOST_LOOKS]
        for upload in stalled:
            upload.is_cut = True
        if stalled:
            log.warning("hanging up on stalled uploads", uploads=len(stalled))
            _hang_up(Counter(upload.ends for upload in stalled))


def _hang_up(wanted: Counter[tuple[str, str]]) -> None:
    for _, descriptor, ends in sorted(_unanswered(), key=lambda each: (-each[0], each[1])):
        if wanted[ends]:
            with suppress(OSError), _borrow(descriptor) as connection:
                if _ends(connection) == ends:  # The number may have been reused meanwhile.
                    wanted[ends] -= 1
                    connection.shutdown(socket.SHUT_RDWR)


def _unanswered() -> Iterator[tuple[int, int, tuple[str, str]]]:
    """The silence in ms, descriptor and ends of each connection whose peer spoke last."""
    for descriptor in [int(path.name) for path in Path("/proc/self/fd").iterdir()]:
        with suppress(OSError), _borrow(descriptor) as connection:
            info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, TCP_INFO.size)
            state, sent_ms_ago, received_ms_ago, segments_sent = TCP_INFO.unpack(info)
            # The clock is coarse: a tie is a prompt answer, unless nothing was ever sent.
            if state == ESTABLISHED and (received_ms_ago < sent_ms_ago or not segments_sent):
                yield received_ms_ago, descriptor, _ends(connection)


def _ends(connection: socket.socket) -> tuple[str, str]:
    return connection.getpeername()[0], str(connection.getsockname()[1])


@contextmanager
def _borrow(descriptor: int) -> Iterator[socket.socket]:
    connection = socket.socket(fileno=descriptor)
    try:
        yield connection
    finally:
        connection.detach()
