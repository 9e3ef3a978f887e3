"""What the server is compared with."""

import json
import re
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deltalake import DeltaTable

from bench.lakes import NAMESPACE
from bench.processes import (
    ROOT,
    free_port,
    jdk_tool,
    maven_classpath,
    output_of,
    running,
    wait_for_url,
)
from bench.server import Client

_REFERENCE = ROOT / "benchmarks/reference"


def delta_rs_opens(table: Path) -> float:
    start = time.perf_counter()
    DeltaTable(table)
    return time.perf_counter() - start


def converter_takes(command: str, table: Path) -> float:
    """The seconds that the command reports for itself, or else all that it took."""
    start = time.perf_counter()
    output = output_of([word.replace("{table}", str(table)) for word in shlex.split(command)])
    elapsed = time.perf_counter() - start
    reported = re.search(r"^seconds=([\d.]+)$", output, re.MULTILINE)
    return float(reported[1]) if reported else elapsed


@contextmanager
def reference_servlet(folder: Path, table: str, metadata_location: str) -> Iterator[Client]:
    """Iceberg's reference REST servlet over SQLite, with one table registered."""
    client = Client(free_port())
    source = str(_REFERENCE / "ReferenceServer.java")
    command = [
        jdk_tool("java"),
        "-Xmx1g",
        "-cp",
        maven_classpath(_REFERENCE),
        source,
        str(client.port),
        str(folder),
    ]
    with running(command, folder / "reference.log", {}) as program:
        wait_for_url(program, client.url("/v1/config"))
        client.post("/v1/namespaces", json.dumps({"namespace": [NAMESPACE]}))
        registration = {"name": table, "metadata-location": metadata_location}
        client.post(f"/v1/namespaces/{NAMESPACE}/register", json.dumps(registration))
        yield client
