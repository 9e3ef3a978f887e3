"""What each scenario is given: its sizes, its inputs, and servers to run."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bench.lakes import FolderLake, Lake, minio_lake
from bench.report import Figure
from bench.server import Server, serving


class Recipe(Protocol):
    """An input. Its `repr` names all that shapes it."""

    def write(self, table: Path) -> None: ...


@dataclass(frozen=True)
class Context:
    launcher: Path
    inputs: Path
    scratch: Path
    scale: float
    converter: str | None
    on_minio: bool = False
    baseline: Path | None = None

    def size(self, full: int, least: int = 1) -> int:
        return max(least, round(full * self.scale))

    def input(self, recipe: Recipe) -> Path:
        """Made once, and kept for later runs."""
        folder = self.inputs / re.sub(r"\W+", "-", repr(recipe)).strip("-")
        if not folder.exists():
            self.inputs.mkdir(parents=True, exist_ok=True)
            staged = self.new_folder() / "table"
            recipe.write(staged)
            shutil.move(staged, folder)
        return folder

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def folder_lake(self) -> FolderLake:
        return FolderLake(self.new_folder())

    @contextmanager
    def lake(self) -> Iterator[Lake]:
        if self.on_minio:
            with minio_lake(self.new_folder()) as lake:
                yield lake
        else:
            yield self.folder_lake()

    def config(
        self,
        lake: Lake,
        warehouse: Mapping[str, object] | None = None,
        auth: Mapping[str, object] | None = None,
    ) -> Path:
        settings: dict[str, object] = {
            "warehouses": {"lake": {**lake.settings, **(warehouse or {})}}
        }
        if auth:
            settings["auth"] = auth
        path = self.new_folder() / "settings.yaml"
        path.write_text(json.dumps(settings))
        return path

    def serve(
        self,
        lake: Lake,
        warehouse: Mapping[str, object] | None = None,
        auth: Mapping[str, object] | None = None,
        heap: str = "1g",
    ) -> AbstractContextManager[Server]:
        return serving(self.launcher, self.config(lake, warehouse, auth), heap)


Scenario = Callable[[Context], Iterator[Figure]]
