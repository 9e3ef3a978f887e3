"""Starts, awaits and stops the programs under test."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parents[2]
_START_LIMIT = 180


class BenchmarkError(Exception):
    """A scenario could not be measured."""


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen[bytes]
    log: Path


def tool(path: str) -> str:
    return str(Path(os.environ["DELTABERG_TOOLS"], path))


def jdk_tool(name: str) -> str:
    home = os.environ.get("JAVA_HOME")
    return f"{home}/bin/{name}" if home else name


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def processor_seconds(pid: int) -> float:
    """The user and system time that a process has taken so far."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def output_of(command: Sequence[str]) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchmarkError(
            f"{command[0]} gave {result.returncode}: {(result.stdout + result.stderr)[-2000:]}"
        )
    return result.stdout


def maven_classpath(folder: Path) -> str:
    """The jars that the folder's pom depends on."""
    pom, listing = folder / "pom.xml", folder / "target/classpath.txt"
    changed = max(each.stat().st_mtime for each in (pom, ROOT / "pom.xml"))
    if not listing.exists() or listing.stat().st_mtime < changed:
        goal = ["dependency:build-classpath", f"-Dmdep.outputFile={listing}"]
        output_of(["mvn", "-B", "-q", "-f", str(pom), *goal])
        listing.touch()
    return listing.read_text()


@contextmanager
def running(command: Sequence[str], log: Path, environment: Mapping[str, str]) -> Iterator[Running]:
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, stdout=output, stderr=output, env={**os.environ, **environment}
        ) as process,
    ):
        try:
            yield Running(process, log)
        finally:
            process.terminate()


def wait_for_url(program: Running, url: str) -> None:
    deadline = time.monotonic() + _START_LIMIT
    while program.process.poll() is None and time.monotonic() < deadline:
        try:
            urlopen(url, timeout=_START_LIMIT).close()
            return
        except OSError:
            time.sleep(0.01)
    raise BenchmarkError(f"{url} did not answer: {program.log.read_text()[-2000:]}")
