"""A loopback proxy that adds a network's round trip to each HTTP/1.1 request."""

import asyncio
import multiprocessing
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import cast

import uvloop

# The event loop counts whole milliseconds, so a timer can be up to one early.
_TICK = 0.001


@contextmanager
def delaying_proxy(target_port: int, seconds: float) -> Iterator[int]:
    """Yields its port. It is a process of its own, so that the timing client cannot hold it up."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        process = multiprocessing.get_context("spawn").Process(
            target=_run, args=(listener, target_port, seconds)
        )
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.terminate()
            process.join()


class _Side(asyncio.Protocol):
    """One of a connection's two sockets. Streams would take twice the processor time."""

    transport: asyncio.Transport
    other: "_Side"

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        # asyncio does this itself only for sockets that it made.
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, data: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self.other.transport.close()


class _Store(_Side):
    def __init__(self, client: "_Client") -> None:
        self.other = self._client = client

    def data_received(self, data: bytes) -> None:
        self._client.answered = True
        self._client.send(data)


class _Client(_Side):
    def __init__(self, seconds: float) -> None:
        self.answered = True
        self._seconds = seconds
        self._held: list[bytes] = []

    def data_received(self, data: bytes) -> None:
        self._held.append(data)
        # A request starts where the direction turns towards the store.
        if self.answered:
            self.answered = False
            asyncio.get_running_loop().call_later(self._seconds + _TICK, self._send)
        elif len(self._held) == 1:
            self._send()

    def _send(self) -> None:
        self.other.send(b"".join(self._held))
        self._held.clear()


def _run(listener: socket.socket, target_port: int, seconds: float) -> None:
    async def serve() -> None:
        loop = asyncio.get_running_loop()
        listener.setblocking(False)
        while True:
            accepted, _ = await loop.sock_accept(listener)
            client = _Client(seconds)
            _, client.other = await loop.create_connection(
                partial(_Store, client), "127.0.0.1", target_port
            )
            await loop.connect_accepted_socket(partial(_same, client), accepted)

    # The standard loop would take processor time that the store and the server need.
    uvloop.run(serve())


def _same(client: _Client) -> _Client:
    return client
