"""Stands between the host and one trace's process, which it stops at a limit.

The host's channel is stdin and stdout, with a line of JSON each way in turn. This side opens with "ready",
and answers each request for a block with a report; the host ends the trace with null.
"""

import json
import os
import secrets
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable
from typing import NoReturn

from . import confinement, scratch
from .interpreter import INTERRUPT, Interpreter
from .limits import Limits

POLL_SECONDS = 0.02
CHUNK_BYTES = 1 << 16


def serve(limits: Limits, confine: Callable[[], None]) -> bool:
    """Serves one trace. Returns whether the host is still there."""
    process = TraceProcess(limits, confine)
    try:
        process.await_confinement()
        _tell_host("ready")
        for line in sys.stdin.buffer:
            request = json.loads(line)
            if request is None:
                return True
            _tell_host(process.run(request))
        return False
    finally:
        process.kill()


def _tell_host(message: object) -> None:
    print(json.dumps(message), flush=True)


class TraceProcess:
    def __init__(self, limits: Limits, confine: Callable[[], None]) -> None:
        self._limits = limits
        self._exit_code: int | None = None
        own_requests, self._requests = os.pipe()
        self._replies, own_replies = os.pipe()
        self._stdout, own_stdout = os.pipe()
        self._stderr, own_stderr = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            nothing = os.open(os.devnull, os.O_RDONLY)
            _become_interpreter([nothing, own_stdout, own_stderr, own_requests, own_replies], limits, confine)
        for descriptor in (own_requests, own_replies, own_stdout, own_stderr):
            os.close(descriptor)

    def await_confinement(self) -> None:
        if os.read(self._replies, 1) != b"\n":
            raise RuntimeError(os.read(self._stderr, CHUNK_BYTES).decode(errors="replace"))
        for descriptor in (self._requests, self._replies, self._stdout, self._stderr):
            os.set_blocking(descriptor, False)

    def run(self, request: dict[str, object]) -> dict[str, object]:
        # The token tells this block's reply from anything else that the code writes to that pipe.
        token = secrets.token_hex(16)
        received = {descriptor: bytearray() for descriptor in (self._stdout, self._stderr, self._replies)}
        os.kill(self._pid, signal.SIGCONT)
        limit = self._watch(f"{json.dumps({**request, 'token': token})}\n".encode(), received)

        stdout, stderr, reply = received.values()
        is_whole = reply.startswith(token.encode()) and reply.find(b"\n") == len(reply) - 1
        is_alive = is_whole and self._exit_code is None and limit in (None, "time", "output")
        if is_alive:
            # Nothing runs, unwatched, between blocks.
            os.kill(self._pid, signal.SIGSTOP)
        else:
            self.kill()
        return {
            "stdout": stdout[: self._limits.output_bytes].decode(errors="replace"),
            "stderr": stderr[: self._limits.output_bytes].decode(errors="replace"),
            "reply": reply[len(token) :].decode(errors="replace") if is_alive else None,
            "limit": limit,
            "exitCode": None if reply else self._exit_code,
        }

    def kill(self) -> None:
        if self._exit_code is None:
            os.kill(self._pid, signal.SIGKILL)
            self._exit_code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])

    def _watch(self, unsent: bytes, received: dict[int, bytearray]) -> str | None:
        """Sends the request and fills `received` until the block ends. Returns any limit that it met."""
        deadline = time.monotonic() + self._limits.seconds
        reply = received[self._replies]
        open_pipes = list(received)
        limit = None
        while True:
            is_over = reply.endswith(b"\n") or self._replies not in open_pipes
            writing = [self._requests] if unsent and not is_over else []
            readable, writable, _ = select.select(open_pipes, writing, [], 0 if is_over else POLL_SECONDS)
            if writable:
                unsent = self._send(unsent)
            for descriptor in readable:
                chunk = os.read(descriptor, CHUNK_BYTES)
                if not chunk:
                    open_pipes.remove(descriptor)
                elif descriptor == self._replies or limit != "output":
                    received[descriptor] += chunk

            if fatal := self._fatal_limit(reply):
                return fatal
            is_late = time.monotonic() > deadline
            is_flood = len(received[self._stdout]) + len(received[self._stderr]) > self._limits.output_bytes
            if limit is None and (is_late or is_flood):
                # An interrupted block leaves the trace's names in place; a killed one does not.
                limit = "output" if is_flood else "time"
                deadline = time.monotonic() + self._limits.grace_seconds
                os.kill(self._pid, INTERRUPT)
            elif is_over and not readable:
                return limit
            elif is_late:
                self.kill()
                return limit

    def _send(self, unsent: bytes) -> bytes:
        try:
            return unsent[os.write(self._requests, unsent[:CHUNK_BYTES]) :]
        except BrokenPipeError:
            return b""

    def _fatal_limit(self, reply: bytearray) -> str | None:
        if scratch.is_full(self._limits):
            return "scratch"
        if confinement.exceeds_memory(self._pid, self._limits):
            return "memory"
        return "reply" if len(reply) > self._limits.reply_bytes else None


def _become_interpreter(descriptors: list[int], limits: Limits, confine: Callable[[], None]) -> NoReturn:
    """`descriptors` become 0 to 4, which replaces the host's channel, and all others are closed."""
    try:
        for target, descriptor in enumerate(descriptors):
            os.dup2(descriptor, target)
        os.closerange(len(descriptors), confinement.OPEN_FILES)
        confine()
        interpreter = Interpreter(limits)
        with open(3, "rb") as requests, open(4, "wb") as replies:
            os.write(4, b"\n")
            interpreter.serve(requests, replies)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
