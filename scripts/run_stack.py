"""Runs the whole stack on throwaway PostgreSQL and Redis until Ctrl-C, then deletes its data."""

import argparse
import os
import shlex
import signal
import sys
import time
from contextlib import ExitStack, suppress

from scripts.throwaway import Stack, is_setting

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/stack", description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="0 picks a free one")
    parser.add_argument("--demo", action="store_true", help="fill today's boards with bot laps")
    options = parser.parse_args()
    for number in STOP_SIGNALS:
        signal.signal(number, interrupt_once)
    settings = {name: value for name, value in os.environ.items() if name.startswith("RALLY_")}
    stack = Stack(port=options.port, serve=["--demo"] * options.demo, **settings)
    try:
        with suppress(KeyboardInterrupt), stack:
            follow(stack)
    except RuntimeError as error:
        sys.exit(str(error).strip())


def interrupt_once(*signal_and_frame: object) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # A second Ctrl-C must not cut the clean-up short.
    raise KeyboardInterrupt


def follow(stack: Stack) -> None:
    env_file = stack.folder / "env"
    env_file.touch(mode=0o600)
    settings = {name: value for name, value in stack.env.items() if is_setting(name)}
    env_file.write_text("".join(f"export {k}={shlex.quote(v)}\n" for k, v in settings.items()))
    print(f"For `rally` commands on this stack, first run:  . {shlex.quote(str(env_file))}")
    print("Ctrl-C stops it and deletes its data.")
    with ExitStack() as files:
        services = (stack.worker, stack.beat, stack.web)
        logs = [files.enter_context(each.log.open(errors="replace")) for each in services]
        running = set(services)
        while running:
            time.sleep(0.2)
            stopped = {each for each in running if not each.running()}
            print("".join(log.read() for log in logs), end="", flush=True)
            for each in stopped:
                print(f"{each.log.stem} has stopped.", file=sys.stderr)
            running -= stopped
    raise RuntimeError("No process of Rally is left.")


if __name__ == "__main__":
    main()
