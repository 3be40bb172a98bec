"""Stdio that answers every request. The SDK's own drops malformed lines, and replies in flight at end of input."""

import asyncio
import contextlib
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, BinaryIO

import anyio
import mcp_types as types
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.server import Server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from think_cycle.server.framing import INVALID_REQUEST, BadMessage, Frame, parse, read_frames, request_id_of

# The longest that calls in flight may hold the process after end of input.
_DRAIN_SECONDS = 60
_HOST_POLL_SECONDS = 1.0


def serve_stdio(server: Server[Any], clean_up: Callable[[], None]) -> None:
    """Serve until end of input. If the host goes away instead, call `clean_up` and end the process."""

    def leave(*_: object) -> None:
        clean_up()
        os._exit(0)

    reader, writer = _take_standard_streams()
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, leave)
    threading.Thread(target=_watch_host, args=(os.getppid(), leave), name="host", daemon=True).start()
    asyncio.run(_Connection(reader, writer, leave).serve(server))


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the wire to private descriptors, so that a stray print or a child process cannot touch it."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return reader, writer


def _watch_host(parent: int, leave: Callable[[], None]) -> None:
    # End of input is not enough: another child of the host may have inherited the pipe.
    while os.getppid() == parent:
        time.sleep(_HOST_POLL_SECONDS)
    leave()


class _Connection:
    def __init__(self, reader: BinaryIO, writer: BinaryIO, leave: Callable[[], None]) -> None:
        self._reader, self._writer, self._leave = reader, writer, leave
        self._frames: asyncio.Queue[Frame | None] = asyncio.Queue()
        self._unanswered: Counter[object] = Counter()
        self._answered = asyncio.Event()
        self._use_headers = False

    async def serve(self, server: Server[Any]) -> None:
        to_server, from_host = anyio.create_memory_object_stream[SessionMessage | Exception]()
        to_host, from_server = anyio.create_memory_object_stream[SessionMessage]()
        # A daemon, since a blocked read cannot be interrupted on every platform.
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(),), name="stdin", daemon=True).start()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._receive, to_server)
            tasks.start_soon(self._send, from_server)
            await server.run(from_host, to_host, server.create_initialization_options())

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        with contextlib.suppress(OSError):
            for frame in read_frames(self._reader):
                loop.call_soon_threadsafe(self._frames.put_nowait, frame)
        loop.call_soon_threadsafe(self._frames.put_nowait, None)

    async def _receive(self, to_server: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        async with to_server:
            while frame := await self._frames.get():
                self._use_headers = frame.has_header
                try:
                    message = _message(parse(frame))
                except BadMessage as bad:
                    self._write(bad.reply())
                    continue
                if isinstance(message, types.JSONRPCRequest):
                    self._unanswered[message.id] += 1
                elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
                    self._settle(request_id_of({"id": (message.params or {}).get("requestId")}))
                await to_server.send(SessionMessage(message))
            while self._unanswered:
                self._answered.clear()
                with anyio.move_on_after(_DRAIN_SECONDS) as waited:
                    await self._answered.wait()
                if waited.cancelled_caught:
                    self._leave()

    async def _send(self, from_server: MemoryObjectReceiveStream[SessionMessage]) -> None:
        async with from_server:
            async for sent in from_server:
                self._write(sent.message.model_dump_json(by_alias=True, exclude_unset=True))
                if isinstance(sent.message, types.JSONRPCResponse | types.JSONRPCError):
                    self._settle(sent.message.id)

    def _settle(self, request_id: object) -> None:
        self._unanswered[request_id] -= 1
        if self._unanswered[request_id] <= 0:
            del self._unanswered[request_id]
        self._answered.set()

    def _write(self, text: str) -> None:
        body = text.encode()
        try:
            self._writer.write(
                b"Content-Length: %d\r\n\r\n%s" % (len(body), body) if self._use_headers else body + b"\n"
            )
            self._writer.flush()
        except OSError:
            self._leave()


def _message(value: Any) -> types.JSONRPCMessage:
    request_id = request_id_of(value)
    if isinstance(value, dict):
        is_request = "method" in value and "id" in value and not str(value["method"]).startswith("notifications/")
        with contextlib.suppress(ValidationError):
            message = types.jsonrpc_message_adapter.validate_python(value, by_name=False)
            if isinstance(message, types.JSONRPCRequest) or not is_request:
                return message
    raise BadMessage(
        INVALID_REQUEST, "Send one JSON-RPC 2.0 object, with a method and a text or whole-number id", request_id
    )
