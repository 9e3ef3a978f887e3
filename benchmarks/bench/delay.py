"""A loopback proxy that adds a network's round trip to each HTTP/1.1 request."""

import asyncio
import multiprocessing
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress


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


def _run(listener: socket.socket, target_port: int, seconds: float) -> None:
    async def relay(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        from_store, to_store = await asyncio.open_connection("127.0.0.1", target_port)
        # asyncio does this itself only for sockets that it made.
        to_client.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        last_written = to_client

        async def pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            nonlocal last_written
            with closing(writer), suppress(ConnectionError):
                while chunk := await reader.read(2**20):
                    # A request starts where the direction turns towards the store.
                    if writer is to_store and last_written is to_client:
                        await asyncio.sleep(seconds)
                    last_written = writer
                    writer.write(chunk)
                    await writer.drain()

        await asyncio.gather(pump(from_client, to_store), pump(from_store, to_client))

    async def serve() -> None:
        server = await asyncio.start_server(relay, sock=listener, backlog=1024, limit=2**20)
        await server.serve_forever()

    asyncio.run(serve())
