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

# The endings of the files that lie beside a record's JSON file.
SENTENCES = ".csv.gz"
CHECKPOINT = ".safetensors"

# Columns of the table of sentences whose cells have one digit for each token. `test` has the
# predicted labels, and `tenths` the probability of keeping the token, in tenths.
DIGIT_COLUMNS = ("test", "tenths")


@dataclass(frozen=True)
class Record:
    """The files of one run. Index it to get what its function returned, as in `run["history"]`."""

    path: Path  # of the JSON file

    @cached_property
    def record(self) -> dict[str, Any]:
        """The content of the JSON file."""
        text = self.path.read_text(encoding="utf-8", errors="replace")
        return parse_versioned(text, self.path, FORMAT)

    @cached_property
    def sentences(self) -> pd.DataFrame:
        """The table with a row for each test sentence."""
        return pd.read_csv(self.file(SENTENCES), dtype=dict.fromkeys(DIGIT_COLUMNS, str))

    def __getitem__(self, name: str) -> Any:
        if name in DIGIT_COLUMNS and name not in self.record["result"]:
            return [[int(digit) for digit in cell] for cell in self.sentences[name]]
        return self.record["result"][name]

    @property
    def validation_score(self) -> float:
        """The validation score of the best epoch."""
        trained_epochs = self["history"][1:]  # epoch 0 is the model before training
        return float(max(epoch["score"] for epoch in trained_epochs))

    def scores(self) -> dict[str, float]:
        """Return the run's test scores, after its validation score if it trained a model."""
        result = self.record["result"]
        scores = {}
        if "history" in result:
            scores["validation"] = self.validation_score
        return scores | result.get("scores", {})

    def file(self, suffix: str) -> Path:
        """Return the path of the run's SENTENCES or CHECKPOINT."""
        return self.path.with_suffix(suffix)

    def has(self, suffix: str) -> bool:
        """Tell whether the run's SENTENCES or CHECKPOINT exists, and is unchanged."""
        path = self.file(suffix)
        return path.exists() and checksum(path) == self.record["files"].get(suffix)

    def is_undamaged(self) -> bool:
        """Tell whether the record exists and is undamaged. It may lack its checkpoint.

        A record of a later release raises an error, so that it is never overwritten.
        """
        try:
            lacks_sentences = SENTENCES in self.record["files"] and not self.has(SENTENCES)
            return _is_unchanged(self.record) and not lacks_sentences
        except (DamagedFileError, FileNotFoundError, KeyError):
            return False

    def copy(self, target: Path, with_checkpoint: bool) -> None:
        """Copy the run's files, so that `target` is the JSON file of the copy."""
        suffixes = [SENTENCES, CHECKPOINT] if with_checkpoint else [SENTENCES]
        for suffix in [*suffixes, ".json"]:  # the JSON file comes last, and marks a finished copy
            if self.file(suffix).exists():
                with atomic(target.with_suffix(suffix)) as temporary_path:
                    shutil.copyfile(self.file(suffix), temporary_path)


def write_record(path: Path, header: dict[str, Any], result: dict[str, Any]) -> None:
    """Store what a job's function returned.

    `header` has the run's `key` and `identity`, and under `made` its commit, device and CPU time.
    """
    sentences = result.pop("sentences", None)
    if sentences is not None:
        with atomic(path.with_suffix(SENTENCES)) as temporary_path:
            compression: Any = {"method": "gzip", "mtime": 0}  # no date, so that reruns are equal
            sentences.to_csv(
                temporary_path, index=False, lineterminator="\n", compression=compression
            )

    checksums = {}
    for suffix in (SENTENCES, CHECKPOINT):
        if path.with_suffix(suffix).exists():
            checksums[suffix] = checksum(path.with_suffix(suffix))

    record = {"format": FORMAT, **header, "files": checksums, "result": result}
    record = json.loads(json.dumps(record))  # the checksum must be that of what is read back
    record["checksum"] = _checksum(record)
    write_json(path, record, indent=None)  # this comes last, and marks the run as finished


def _is_unchanged(record: dict[str, Any]) -> bool:
    """Check a record's checksum. Format 2 has none, so check that no part of it is missing."""
    if record["format"] == FORMAT or "checksum" in record:
        return bool(record["checksum"] == _checksum(record))
    needs_history = "training" in record["identity"]["arguments"]
    return "key" in record and ("history" in record["result"] or not needs_history)


def _checksum(record: dict[str, Any]) -> str:
    return digest({name: part for name, part in record.items() if name != "checksum"})
