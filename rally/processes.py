"""What keeps Rally's processes and threads from outliving one another."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NoReturn

import django
import structlog
from django.conf import settings
from django.utils.module_loading import import_string

RESPAWN_PAUSE_S = 1
STOP_WAIT_S = 3

log = structlog.get_logger(__name__)


def start_vital_thread(name: str, work: Callable[..., object], *args: object) -> None:
    """Ends the process when the thread ends. A dead process is replaced; a deaf one is not."""

    def run() -> NoReturn:
        try:
            work(*args)
        except Exception:
            log.exception("a vital thread failed", thread=name)
        os._exit(1)

    threading.Thread(target=run, name=name, daemon=True).start()


def die_with_parent() -> None:
    """Otherwise a kill -9 would leave orphans that hold the port and the database."""
    if parent := multiprocessing.parent_process():
        start_vital_thread("parent", parent.join)


def freeze_heap() -> None:
    """Spares the collector what a process has loaded, and the many short-lived runs of a lap."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


def show_life() -> None:
    if settings.RALLY_HEARTBEAT_FILE:
        Path(settings.RALLY_HEARTBEAT_FILE).touch()


def spawn(function: str, *args: str) -> BaseProcess:
    """Calls a function, given by its dotted path, in a fresh process with Django set up."""
    context = multiprocessing.get_context("spawn")
    child = context.Process(target=_enter, args=(function, *args), daemon=True)
    child.start()
    return child


def _enter(function: str, *args: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C too, and stops us.
    die_with_parent()
    django.setup()
    import_string(function)(*args)


def stop_on_signals() -> None:
    """Makes SIGTERM and Ctrl-C a clean exit."""

    def stop(*signal_and_frame: object) -> NoReturn:
        raise SystemExit

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)


def supervise(function: str, names: list[str]) -> NoReturn:
    """Keeps one process running `function(name)` for each name."""
    stop_on_signals()
    children = {name: spawn(function, name) for name in names}
    try:
        while True:
            wait([child.sentinel for child in children.values()])
            time.sleep(RESPAWN_PAUSE_S)
            for name, child in children.items():
                if not child.is_alive():
                    log.error("replacing a dead process", name=name, exit_code=child.exitcode)
                    children[name] = spawn(function, name)
    finally:
        # Any job may be cut off anywhere: it is one transaction, and another worker takes it up.
        for child in children.values():
            child.kill()
            child.join(STOP_WAIT_S)
