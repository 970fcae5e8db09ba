"""Run one of the binary's commands for a Python caller."""

import contextlib
import functools
import inspect
import logging
import os
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence, Sized
from pathlib import Path

from plume import _process
from plume._arguments import Keyword, Location, command_line, keywords_of
from plume._errors import InputError, PlumeError, PlumeWarning
from plume._frames import Frame, frame_of
from plume._messages import Input, reword
from plume._process import Reply

_log = logging.getLogger("plume")
_STATUS_INVALID = 2


class ModelFile:
    """The content of a model file."""

    def __init__(self, content: bytes) -> None:
        self._content = content


def run_on(
    data: object, command: Sequence[str | ModelFile], declaration: type, keywords: Mapping[str, object], output: Location | None = None
) -> tuple[Reply, Frame]:
    """Run a command on a frame or a location. The result is to be like the frame that this returns."""
    known = keywords_of(declaration) | {"output": Keyword("", flag="output")}
    keywords = {name: value for name, value in {**keywords, "output": output}.items() if value is not None or name not in known}
    if isinstance(chosen := keywords.get("series"), Sized) and len(chosen) == 0:
        raise InputError("series is empty; name one, or leave it out")
    if isinstance(data, str | os.PathLike):
        import pandas as pd

        from plume._pandas import PandasFrame

        return run([*command, os.fspath(data)], known, keywords), PandasFrame(pd.DataFrame())
    frame = frame_of(data)
    if frame is None:
        raise TypeError(f"the data must be a pandas or polars DataFrame or Series, or a path, not {type(data).__name__}")
    if 0 in frame.table.shape:
        raise InputError("the frame is empty")
    if not keywords.keys() & {"config", "time"}:
        keywords = frame.roles() | keywords
    return run([*command, "-"], known, keywords, frame, frame.parquet), frame


def run(
    command: Sequence[str | ModelFile],
    known: Mapping[str, Keyword] = {},
    keywords: Mapping[str, object] = {},
    data: Frame | None = None,
    content: Callable[[], bytes] = bytes,
) -> Reply:
    """Run a command, passing on its notes, its warnings and its error."""
    inputs = {"DataFrame": Input("the frame", data), "standard input": Input("the model")}
    say = functools.partial(reword, inputs=inputs, keywords=known)
    with contextlib.ExitStack() as cleanup:

        def store(name: str, value: object) -> str | None:
            """Keep a second input in a file while the command runs, since only one fits the pipe."""
            if isinstance(value, ModelFile):
                named, stored = Input("the model"), value._content
            elif known[name].takes_frame and (frame := frame_of(value)):
                named, stored = Input(name, frame), frame.parquet()
            elif hasattr(value, "columns"):
                advice = "; name the columns in it, and give the frame as future_path" if name == "future" else ""
                raise InputError(f"{name} does not take a frame{advice}")
            else:
                return None
            file = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="plume-")), "input")
            file.write_bytes(stored)
            inputs[str(file)] = named
            return str(file)

        name, *operands = (part if isinstance(part, str) else store("model", part) or "" for part in command)
        arguments = [name, *command_line(known, keywords, store), "--", *operands]
        reply = _process.run(arguments, content, lambda note: _log.info("%s", say(note)))
    for warning in reply.warnings:
        warnings.warn(say(warning), PlumeWarning, stacklevel=_depth())
    if reply.status:
        raise (InputError if reply.status == _STATUS_INVALID else PlumeError)(say(reply.error))
    return reply


def _depth() -> int:
    """Return the stacklevel of the first caller outside this package."""
    frame, depth = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, depth = frame.f_back, depth + 1
    return depth
