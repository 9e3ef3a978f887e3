"""Spark on two threads, with Delta's reader and writer, and Iceberg's reader."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.processes import ROOT, BenchmarkError, jdk_tool, maven_classpath

CATALOG = "lake"
_FOLDER = ROOT / "benchmarks/spark"
_OPENED = ["java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch"]
_SETTINGS = {
    "master": "local[2]",
    "app.name": "benchmarks",
    "driver.host": "127.0.0.1",
    "driver.bindAddress": "127.0.0.1",
    "ui.enabled": "false",
    "sql.session.timeZone": "UTC",
    "sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,"
    "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    "sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}


@dataclass(frozen=True)
class Answer:
    seconds: float
    rows: list[str]


@dataclass(frozen=True)
class Spark:
    process: subprocess.Popen[str]
    log: Path

    def sql(self, statement: str) -> Answer:
        assert self.process.stdin
        assert self.process.stdout
        print(statement, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            raise BenchmarkError(f"Spark ended on {statement}: {self.log.read_text()[-4000:]}")
        seconds, *rows = line.rstrip().split("\t")
        return Answer(float(seconds), rows)


@contextmanager
def spark_session(folder: Path, catalog_uri: str | None = None) -> Iterator[Spark]:
    """A new JVM, which keeps its files in the folder."""
    settings = _SETTINGS | {"local.dir": str(folder)}
    if catalog_uri:
        key = f"sql.catalog.{CATALOG}"
        settings |= {
            key: "org.apache.iceberg.spark.SparkCatalog",
            f"{key}.type": "rest",
            f"{key}.uri": catalog_uri,
            # Each query asks for the latest version, as it does with Delta's reader.
            f"{key}.cache-enabled": "false",
        }
    command = [
        jdk_tool("java"),
        "-Xmx4g",
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED),
        "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED",
        "-Dio.netty.tryReflectionSetAccessible=true",
        *(f"-Dspark.{name}={value}" for name, value in settings.items()),
        "-cp",
        maven_classpath(_FOLDER),
        str(_FOLDER / "TimedSql.java"),
    ]
    log, pipe = folder / "spark.log", subprocess.PIPE
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=errors, cwd=folder, text=True
        ) as process,
    ):
        try:
            yield Spark(process, log)
        finally:
            process.terminate()
