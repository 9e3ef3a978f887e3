"""Where a scenario's tables live: a folder, or a bucket behind a slow network."""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from pyarrow.fs import S3FileSystem

from bench.delay import delaying_proxy
from bench.processes import Running, free_port, running, tool, wait_for_url

NAMESPACE = "db"
DELAY = 0.020


class Lake(Protocol):
    @property
    def settings(self) -> Mapping[str, object]:
        """The warehouse settings that serve this lake."""

    def add(self, source: Path, *tables: str) -> None:
        """Makes each table a copy of the source folder."""

    def put(self, table: str, path: str, content: bytes) -> None:
        """Writes a file in one step, as a Delta writer commits."""


class FolderLake:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = {"location": str(root)}
        (root / NAMESPACE).mkdir(parents=True)

    def path(self, table: str) -> Path:
        return self.root / NAMESPACE / table

    def add(self, source: Path, *tables: str) -> None:
        for table in tables:
            shutil.copytree(source, self.path(table), copy_function=os.link)

    def put(self, table: str, path: str, content: bytes) -> None:
        staged = self.path(table) / ".staged"
        staged.write_bytes(content)
        target = self.path(table) / path
        target.parent.mkdir(exist_ok=True)
        staged.rename(target)

    def renew(self, table: str) -> str:
        """Makes a table one that was never loaded, under a new name, faster than a copy would."""
        renewed = f"t{uuid.uuid4().hex}"
        self.path(table).rename(self.path(renewed))
        shutil.rmtree(self.path(renewed) / "_deltaberg")
        return renewed


class BucketLake:
    """The server reaches the bucket through the delay. Inputs are written to it directly."""

    def __init__(self, files: S3FileSystem, storage: Mapping[str, object], minio: Running) -> None:
        self._files = files
        self.bucket = f"lake-{uuid.uuid4()}"
        self.storage = storage
        self.minio = minio
        self.settings = {"location": f"s3://{self.bucket}", "storage": storage}
        files.create_dir(self.bucket)

    def add(self, source: Path, *tables: str) -> None:
        paths = [path for path in source.rglob("*") if path.is_file()]

        def upload(job: tuple[str, Path]) -> None:
            table, path = job
            self.put(table, str(path.relative_to(source)), path.read_bytes())

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(upload, ((table, path) for table in tables for path in paths)))

    def put(self, table: str, path: str, content: bytes) -> None:
        with self._files.open_output_stream(f"{self.bucket}/{NAMESPACE}/{table}/{path}") as file:
            file.write(content)

    def remove(self, table: str, folder: str) -> None:
        path = f"{self.bucket}/{NAMESPACE}/{table}/{folder}"
        self._files.delete_dir_contents(path, missing_dir_ok=True)


@contextmanager
def minio_lake(folder: Path, delay: float = DELAY) -> Iterator[BucketLake]:
    port, user, password = free_port(), "bench", uuid.uuid4().hex
    environment = {
        "MINIO_ROOT_USER": user,
        "MINIO_ROOT_PASSWORD": password,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }
    command = [
        tool("minio/bin/minio"),
        "server",
        str(folder / "data"),
        "--address",
        f"127.0.0.1:{port}",
    ]
    with (
        running(command, folder / "minio.log", environment) as minio,
        delaying_proxy(port, delay) as slow_port,
    ):
        wait_for_url(minio, f"http://127.0.0.1:{port}/minio/health/cluster")
        files = S3FileSystem(
            access_key=user,
            secret_key=password,
            region="us-east-1",
            endpoint_override=f"http://127.0.0.1:{port}",
            allow_bucket_creation=True,
            allow_delayed_open=True,
        )
        storage = {
            "endpoint": f"http://127.0.0.1:{slow_port}",
            "region": "us-east-1",
            "path-style": True,
            "access-key-id": user,
            "secret-access-key": password,
        }
        yield BucketLake(files, storage, minio)
