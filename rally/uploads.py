"""Keeps uploads that stall from taking every thread.

granian has no timeout for a body, and a read cannot be interrupted. So half of the threads may
wait as long as a client likes. Beyond that, a stand-in thread reads and the request waits only
briefly; refusing it closes the connection, which frees the stand-in.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from leaderboard.refusals import Refusal

CROWDED_WAIT_S = 0.5


class Readers:
    def __init__(self, threads: int) -> None:
        # A list's pop and append are atomic, and cost far less than a Semaphore.
        self.patient_places = [None] * (threads // 2)
        self.stand_ins = ThreadPoolExecutor(threads * 2, thread_name_prefix="upload")

    def call(self, read: Callable[[int], bytes], size: int) -> bytes:
        try:
            self.patient_places.pop()
        except IndexError:
            return self._call_briefly(read, size)
        try:
            return read(size)
        finally:
            self.patient_places.append(None)

    def _call_briefly(self, read: Callable[[int], bytes], size: int) -> bytes:
        reading = self.stand_ins.submit(read, size)
        try:
            return reading.result(CROWDED_WAIT_S)
        except TimeoutError:
            reading.cancel()
            raise Refusal("upload_stalled", "The body came too slowly. Send it again.") from None


class Upload:
    """Stands in for `wsgi.input`. A read may raise Refusal."""

    def __init__(self, stream: BinaryIO, readers: Readers) -> None:
        self.stream = stream
        self.readers = readers

    def read(self, size: int) -> bytes:
        return self.readers.call(self.stream.read, size)

    def readline(self, size: int) -> bytes:
        return self.readers.call(self.stream.readline, size)
