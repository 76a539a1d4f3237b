"""Just enough of WebSocket for thousands of players, at a small part of a library's cost."""

import base64
import os
from collections.abc import Iterator

from bench import load
from bench.figures import require

TEXT, CLOSE = 1, 8


class Socket:
    def __init__(self, port: int, path: str, hello: bytes) -> None:
        self.link, self._unread = load.connect(port), b""
        key = base64.b64encode(os.urandom(16)).decode()
        upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        head = load.request(path)[:-2] + f"{upgrade}Sec-WebSocket-Key: {key}\r\n\r\n".encode()
        self.link.sendall(head)
        reply = self.link.recv(4096)
        require(reply.startswith(b"HTTP/1.1 101"), f"a socket was refused: {reply!r}")
        self.send(hello)
        self.link.setblocking(False)

    def send(self, text: bytes) -> None:
        """Up to 125 bytes. With a mask of zeros, they go as they are."""
        self.link.sendall(b"\x81%c\0\0\0\0%b" % (0x80 | len(text), text))

    def read(self) -> Iterator[bytes]:
        """The whole messages that have arrived."""
        try:
            arrived = self.link.recv(1 << 18)
        except BlockingIOError:
            return
        require(arrived, "a socket ended")
        data, at = self._unread + arrived, 0
        while at + 2 <= len(data):
            kind, size, start = data[at] & 15, data[at + 1], at + 2
            if size >= 126:
                start += 2 if size == 126 else 8
                size = int.from_bytes(data[at + 2 : start])
            if start + size > len(data):
                break
            at = start + size
            require(kind != CLOSE, "the server closed a socket")
            if kind == TEXT:
                yield data[start:at]
        self._unread = data[at:]
