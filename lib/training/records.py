"""What a finished run leaves: a JSON file, a table of its test sentences, and a checkpoint."""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from gazenlp.files import DamagedFileError, atomic, checksum, parse_versioned, write_json
from lib.data.datasets import digest

FORMAT = 3  # a record of format 2 has no `checksum`
SENTENCES, CHECKPOINT = ".csv.gz", ".safetensors"
DIGITS = ("test", "tenths")  # columns whose cells have a digit for each token


@dataclass(frozen=True)
class Record:
    """`record["history"]` is part of what its function returned."""

    path: Path  # of the JSON file; the others lie beside it

    @cached_property
    def record(self) -> dict[str, Any]:
        text = self.path.read_text(encoding="utf-8", errors="replace")
        return parse_versioned(text, self.path, FORMAT)

    @cached_property
    def sentences(self) -> pd.DataFrame:
        return pd.read_csv(self.file(SENTENCES), dtype=dict.fromkeys(DIGITS, str))

    def __getitem__(self, name: str) -> Any:
        if name in DIGITS and name not in self.record["result"]:
            return [list(map(int, digits)) for digits in self.sentences[name]]
        return self.record["result"][name]

    @property
    def validation_score(self) -> float:
        return float(max(epoch["score"] for epoch in self["history"][1:]))

    def scores(self) -> dict[str, float]:
        """Its best validation score if it was trained, and its `scores` on the test set."""
        result = self.record["result"]
        trained = {"validation": self.validation_score} if "history" in result else {}
        return trained | result.get("scores", {})

    def file(self, suffix: str) -> Path:
        return self.path.with_suffix(suffix)

    def has(self, suffix: str) -> bool:
        """Whether that file is there, as it was written."""
        path = self.file(suffix)
        return path.exists() and checksum(path) == self.record["files"].get(suffix)

    def is_whole(self) -> bool:
        """As it was written, with or without its checkpoint. One of a later release is refused."""
        try:
            record = self.record
            if record["format"] == FORMAT or "checksum" in record:
                unchanged = record["checksum"] == _checksum(record)
            else:
                trained = "training" in record["identity"]["arguments"]
                unchanged = "key" in record and ("history" in record["result"] or not trained)
            return unchanged and (SENTENCES not in record["files"] or self.has(SENTENCES))
        except (DamagedFileError, FileNotFoundError, KeyError):
            return False

    def copy(self, target: Path, with_checkpoint: bool) -> None:
        for suffix in [SENTENCES, *[CHECKPOINT] * with_checkpoint, ".json"]:
            if self.file(suffix).exists():
                with atomic(target.with_suffix(suffix)) as partial:
                    shutil.copyfile(self.file(suffix), partial)


def write_record(path: Path, about: dict[str, Any], result: dict[str, Any]) -> None:
    """The JSON file comes last, and marks the run as finished."""
    if (sentences := result.pop("sentences", None)) is not None:
        with atomic(path.with_suffix(SENTENCES)) as partial:
            packing: Any = {"method": "gzip", "mtime": 0}
            sentences.to_csv(partial, index=False, lineterminator="\n", compression=packing)
    beside = [path.with_suffix(suffix) for suffix in (SENTENCES, CHECKPOINT)]
    files = {"".join(file.suffixes): checksum(file) for file in beside if file.exists()}
    record = json.loads(json.dumps({"format": FORMAT, **about, "files": files, "result": result}))
    write_json(path, record | {"checksum": _checksum(record)}, indent=None)


def _checksum(record: dict[str, Any]) -> str:
    return digest({name: part for name, part in record.items() if name != "checksum"})
