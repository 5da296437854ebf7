"""Runs one trace's blocks in one namespace. It shares their process, so nothing relies on its honesty."""

import ast
import base64
import contextlib
import json
import linecache
import re
import signal
import sys
import traceback
import types
from collections.abc import Iterator
from typing import BinaryIO

from . import seeds
from .figures import Figures, is_drawing
from .limits import Limits

INTERRUPT = signal.SIGUSR1


class Interrupted(BaseException):
    """Not an Exception, so that `except Exception` in a block lets it through."""


class Interpreter:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._figures = Figures(limits.figures)
        self._figures.install()
        self._main = sys.modules["__main__"] = types.ModuleType("__main__")
        self._is_interruptible = False
        sys.argv = [""]
        seeds.reset()

    def serve(self, requests: BinaryIO, replies: BinaryIO) -> None:
        for line in requests:
            request = json.loads(line)
            reply = self._run(request["source"], f"<block {request['block']}>", request.get("result"))
            replies.write(f"{request['token']}{json.dumps(reply)}\n".encode())
            replies.flush()

    def _run(self, source: str, name: str, result: str | None) -> dict[str, object]:
        value = None
        failures: list[BaseException] = []
        _open_streams()
        signal.signal(INTERRUPT, self._interrupt)
        with self._attempt(failures):
            last = self._execute(source, name)
            value = _printed(last if result is None else vars(self._main).get(result))
        if not any(isinstance(failure, Interrupted) for failure in failures):
            with self._attempt(failures):
                self._figures.capture_changed()
        with contextlib.suppress(Exception):
            sys.stdout.flush()
        longest = self._limits.output_bytes
        return {
            "value": None if failures or value is None else value[:longest],
            "error": _report(failures[0])[:longest] if failures else None,
            "outOfMemory": bool(failures) and isinstance(failures[0], MemoryError),
            "images": [base64.b64encode(png).decode() for png in self._figures.take()],
        }

    def _execute(self, source: str, name: str) -> object:
        """Returns the value of the last statement, if that is an expression."""
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        tree = ast.parse(source, name)
        has_value = tree.body and isinstance(tree.body[-1], ast.Expr)
        last = compile(ast.Expression(tree.body.pop().value), name, "eval") if has_value else None
        try:
            exec(compile(tree, name, "exec"), vars(self._main))
            return eval(last, vars(self._main)) if last else None
        except SystemExit as request:
            if request.code not in (None, 0):
                raise
            return None

    @contextlib.contextmanager
    def _attempt(self, failures: list[BaseException]) -> Iterator[None]:
        try:
            self._is_interruptible = True
            yield
        except BaseException as failure:
            failures.append(failure)
        finally:
            self._is_interruptible = False

    def _interrupt(self, _signal: int, _frame: types.FrameType | None) -> None:
        if self._is_interruptible:
            raise Interrupted


def _open_streams() -> None:
    """Anew for each block, since exit() closes stdin. Line-buffered, so a killed block keeps its output."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        mode = "r" if name == "stdin" else "w"
        stream = open(descriptor, mode, 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def _printed(value: object) -> str | None:
    if value is None or is_drawing(value):
        return None
    try:
        return _without_addresses(str(value))
    except Exception:
        # A script would not have printed the value, and so would not have failed.
        return None


def _without_addresses(text: str) -> str:
    return re.sub(r" at 0x[0-9a-f]+(?=>)", "", text)


def _report(failure: BaseException) -> str:
    """Prints the blocks' own part of the traceback to stderr, and returns the error's name and message."""
    frames = traceback.extract_tb(failure.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith("<block ")]
    lines = traceback.format_exception_only(failure)
    if not isinstance(failure, Interrupted):
        # A deep recursion's traceback could use up the block's output.
        with contextlib.suppress(Exception):
            print(*traceback.format_list(own[-10:]), *lines, sep="", end="", file=sys.stderr)
    # A syntax error's indented lines quote the source.
    return _without_addresses("".join(line for line in lines if not line.startswith(" ")).strip())
