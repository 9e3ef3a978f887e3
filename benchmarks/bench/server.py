"""The packaged server as a process, and a client for any Iceberg REST catalog."""

import functools
import json
import os
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from bench.lakes import NAMESPACE
from bench.processes import (
    BenchmarkError,
    free_port,
    jdk_tool,
    output_of,
    processor_seconds,
    running,
    wait_for_url,
)

TABLES = f"/v1/namespaces/{NAMESPACE}/tables"
_LOAD_LIMIT = 1800
_IDLE_LIMIT = 5
_RETRY_PAUSE = 0.1
_NO_WARM_UP = "--no-warm-up"


class Client:
    """Keeps one connection for each thread, as engines do."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.headers: dict[str, str] = {}
        self._local = threading.local()

    def url(self, path: str) -> str:
        return f"http://127.0.0.1:{self.port}{path}"

    def get(self, path: str) -> bytes:
        return self._call("GET", path, None, {})

    def post(self, path: str, body: str, content_type: str = "application/json") -> bytes:
        return self._call("POST", path, body, {"Content-Type": content_type})

    def load(self, table: str) -> dict[str, Any]:
        reply: dict[str, Any] = json.loads(self.get(f"{TABLES}/{table}"))
        return reply

    def time_load(self, table: str, version: int) -> float:
        """Seconds until the whole reply has arrived, which must show this Delta version."""
        start = time.perf_counter()
        body = self.get(f"{TABLES}/{table}")
        seconds = time.perf_counter() - start
        served = int(current_snapshot(json.loads(body))["summary"]["delta-version"])
        if served != version:
            raise BenchmarkError(f"{table} was served at version {served}, not {version}")
        return seconds

    def _call(self, method: str, path: str, body: str | None, headers: Mapping[str, str]) -> bytes:
        deadline = time.monotonic() + _LOAD_LIMIT
        while True:
            connection = self._connection()
            connection.request(method, path, body, {**self.headers, **headers})
            reply = connection.getresponse()
            content = reply.read()
            if reply.status < HTTPStatus.MULTIPLE_CHOICES:
                return content
            # A long translation goes on while the server asks the client to come back.
            busy = reply.status == HTTPStatus.SERVICE_UNAVAILABLE and (
                "Retry-After" in reply.headers or time.monotonic() - self._local.used > _IDLE_LIMIT
            )
            if not busy or time.monotonic() > deadline:
                raise BenchmarkError(f"{method} {path}: {reply.status} {content[:500]!r}")
            time.sleep(_RETRY_PAUSE)

    def _connection(self) -> HTTPConnection:
        """A new one after a pause, in which the server may have closed the last."""
        if time.monotonic() - getattr(self._local, "used", -_IDLE_LIMIT) > _IDLE_LIMIT:
            self._local.connection = HTTPConnection("127.0.0.1", self.port, timeout=_LOAD_LIMIT)
        self._local.used = time.monotonic()
        connection: HTTPConnection = self._local.connection
        return connection


class Server(Client):
    def __init__(self, port: int, pid: int) -> None:
        super().__init__(port)
        self._pid = pid

    def hang_up(self) -> None:
        os.kill(self._pid, signal.SIGHUP)

    def live_megabytes(self) -> float:
        """The heap that survives a full collection."""
        histogram = output_of([jdk_tool("jcmd"), str(self._pid), "GC.class_histogram"])
        return int(histogram.split()[-1]) / 2**20

    def processor_seconds(self) -> float:
        return processor_seconds(self._pid)

    def peak_megabytes(self) -> float:
        """The most memory that the process has had resident."""
        status = Path(f"/proc/{self._pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 2**10


def current_snapshot(reply: Mapping[str, Any]) -> dict[str, Any]:
    metadata = reply["metadata"]
    snapshots = {snapshot["snapshot-id"]: snapshot for snapshot in metadata["snapshots"]}
    return dict(snapshots[metadata["current-snapshot-id"]])


@functools.cache
def _help(launcher: Path) -> str:
    """A baseline may be a release with fewer flags."""
    return output_of([str(launcher), "serve", "--help"])


def local_path(location: str) -> Path:
    return Path(location.removeprefix("file:"))


@contextmanager
def serving(launcher: Path, config: Path, heap: str, warm_up: bool = False) -> Iterator[Server]:
    """By default the server does not warm itself up, since its peers cannot."""
    port = free_port()
    command = [str(launcher), "serve", "--config", str(config), "--port", str(port)]
    if not warm_up and _NO_WARM_UP in _help(launcher):
        command.append(_NO_WARM_UP)
    options = {"JAVA_OPTS": f"{os.environ.get('JAVA_OPTS', '')} -Xmx{heap}"}
    with running(command, config.with_suffix(".log"), options) as program:
        server = Server(port, program.process.pid)
        wait_for_url(program, server.url("/health/ready"))
        yield server
