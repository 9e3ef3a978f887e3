"""Puts a server under load with wrk."""

import re
from dataclasses import dataclass

from bench.processes import BenchmarkError, output_of
from bench.server import Client

_SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1.0}


@dataclass(frozen=True)
class Load:
    per_second: float
    p99: float


def hammer(client: Client, path: str, seconds: int) -> Load:
    headers = [f"-H{name}: {value}" for name, value in client.headers.items()]
    report = output_of(
        [
            "wrk",
            "-t1",
            "-c16",
            f"-d{seconds}s",
            "--timeout=30s",
            "--latency",
            *headers,
            client.url(path),
        ]
    )
    rate = re.search(r"Requests/sec:\s+([\d.]+)", report)
    p99 = re.search(r"99%\s+([\d.]+)(us|ms|s)", report)
    if not rate or not p99 or "Non-2xx" in report or "Socket errors" in report:
        raise BenchmarkError(f"requests failed:\n{report}")
    if float(p99[1]) == 0:
        raise BenchmarkError(f"wrk found no 99th percentile; the run was too short:\n{report}")
    return Load(float(rate[1]), float(p99[1]) * _SECONDS[p99[2]])
