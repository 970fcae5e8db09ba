"""Run the binary over pipes. cmd/internal/job/client.go is the other end."""

import contextlib
import functools
import importlib.metadata
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TypedDict

from plume._errors import PlumeError


class Columns(TypedDict):
    """Which columns the binary read, and how."""

    time: list[str]
    target: list[str]
    timezone: str
    time_format: str
    date_order: str


class LabelColumn(TypedDict):
    name: str
    labels: list[str | None]  # None for a sum over the column


class Labels(TypedDict):
    """What each unique_id stands for."""

    ids: list[str]
    columns: list[LabelColumn]


@dataclass
class Reply:
    """All that a command gave."""

    status: int = 0
    output: bytes = b""
    error: str = ""
    warnings: list[str] = field(default_factory=list)
    columns: Columns = field(init=False)
    labels: Labels = field(init=False)


@functools.cache
def binary() -> Path:
    """Return the binary that was installed with this package, whatever is on the PATH."""
    name = "plume.exe" if os.name == "nt" else "plume"
    places = [Path(__file__).parent.parent / "bin" / name]  # after pip install --target, whose record is wrong
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        places += [Path(file.locate()) for file in importlib.metadata.files("plume-forecast") or [] if file.name == name]
    for place in places:
        if place.is_file():
            return place.resolve()
    raise PlumeError("the plume binary is missing; install plume-forecast again")


class Progress:
    """One line on standard error: redrawn on a terminal or in a notebook, and repeated now and then in a log."""

    FIRST_LINE, NEXT_LINE = 2, 10  # seconds

    def __init__(self) -> None:
        self.redraws = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.width = 0
        self.due = time.monotonic() + self.FIRST_LINE

    def show(self, text: str) -> None:
        if self.redraws:
            print(f"\r{text:{self.width}}", end="", file=sys.stderr, flush=True)
            self.width = len(text)
        elif time.monotonic() >= self.due:
            print(text, file=sys.stderr, flush=True)
            self.due = time.monotonic() + self.NEXT_LINE

    def erase(self) -> None:
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)
            self.width = 0


def run(arguments: Sequence[str], content: Callable[[], bytes], note: Callable[[str], None]) -> Reply:
    """Run a command on some content, which is made while the binary starts."""
    reply, progress = Reply(), Progress()
    with contextlib.ExitStack() as cleanup:
        pipe, environment = subprocess.PIPE, os.environ | {"PLUME_CLIENT": "1"}
        child = cleanup.enter_context(subprocess.Popen([binary(), *arguments], stdin=pipe, stdout=pipe, stderr=pipe, env=environment))
        pipes = cleanup.enter_context(ThreadPoolExecutor(2))
        cleanup.callback(_stop, child)
        cleanup.callback(progress.erase)
        assert child.stdin and child.stdout and child.stderr  # noqa: PT018
        pipes.submit(_feed, child.stdin, content())
        output = pipes.submit(child.stdout.read)
        for line in child.stderr:
            event = json.loads(line) if line.startswith(b'{"kind":') and line.endswith(b"\n") else None
            match event:
                case {"kind": "progress", "value": text}:
                    progress.show(text)
                case {"kind": "note", "value": text}:
                    progress.erase()
                    note(text)
                case {"kind": "warning", "value": text}:
                    reply.warnings.append(text)
                case {"kind": "error", "value": text}:
                    reply.status, reply.error = child.wait(), text
                case {"kind": "columns", "value": columns}:
                    reply.columns = columns
                case {"kind": "labels", "value": labels}:
                    reply.labels = labels
                case None:  # Go's own report of a crash
                    reply.error += line.decode(errors="replace")
        reply.output = output.result()
        # A crash also exits with 2, but it is not the input's fault.
        if child.wait() != reply.status:
            raise PlumeError(f"plume stopped with status {child.returncode}\n{reply.error}".strip())
    return reply


def _stop(child: subprocess.Popen[bytes]) -> None:
    """End the binary if it still runs, as after Ctrl-C."""
    try:
        child.terminate()  # so that it removes any file that it has begun
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(1)
    finally:
        child.kill()


def _feed(pipe: IO[bytes], content: bytes) -> None:
    with contextlib.suppress(OSError), pipe:  # a command may fail before it has read all
        pipe.write(content)
