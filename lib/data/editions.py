"""Prepared data that the committed records were trained on, and that need not be on this machine.

A run's key includes the digest of its data. So that a fresh clone can find its records without
any corpus, each dataset has a *listing* in results/data/, with its digests and its manifest.

A corpus has two *editions*: its official download, and the converted copy that the study read.
They differ a little. Data that was prepared from the other edition, with the same settings, uses
the listing's digest in place of its own, and so finds the same records.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gazenlp.errors import InputError
from gazenlp.files import write_json
from lib.data.datasets import MANIFEST, Dataset, Split, digest

LISTING_FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class ListedDataset(Dataset):
    """A pipeline's dataset, for which its listing stands in until it is prepared here."""

    label: str  # such as gaze/geco
    recipe: str | None  # a checksum of the settings that prepare it; None for a user's own files
    listing: Path  # its file in results/data/
    edition_digests: Path  # a local folder for the notes of `_is_as_first_prepared`
    missing_message: str  # what to tell someone who needs the rows before they are prepared
    optional: bool = False

    @property
    def is_prepared(self) -> bool:
        """Whether the rows are on this machine."""
        return (self.folder / MANIFEST).exists()

    @cached_property
    def listed(self) -> dict[str, Any]:
        """The content of the listing, or {} if there is none for the present settings."""
        if not self.recipe or not self.listing.exists():
            return {}
        content: dict[str, Any] = json.loads(self.listing.read_bytes())
        return content if content.get("recipe") == self.recipe else {}

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The manifest of the prepared data, or else the listing's copy of it."""
        return super().manifest if self.is_prepared else self.listed["manifest"]

    @property
    def edition(self) -> list[str]:
        """The names of the files that the dataset was read from."""
        return sorted(self.manifest.get("sources", ()))

    @property
    def listed_edition(self) -> list[str]:
        """The names of the source files in the listing, or `edition` if there is no listing."""
        if not self.listed:
            return self.edition
        return sorted(self.listed["manifest"]["sources"])

    def has_recorded_edition(self) -> bool:
        """Tell whether the rows are on this machine, in the edition that the listing names."""
        return self.is_prepared and self.edition == self.listed_edition

    def __getitem__(self, split: str) -> Split:
        if not self.is_prepared:
            raise InputError(self.missing_message)
        return super().__getitem__(split)

    def digest(self) -> str:
        """Return the checksum that stands for this dataset in the key of a run.

        It is the listed digest if the rows are not here, or come from another edition. Otherwise
        it is computed from the rows.
        """
        listed_digest = self._listed_digest
        if not self.is_prepared:
            if not listed_digest:
                raise InputError(self.missing_message)
            return listed_digest
        if listed_digest and self._is_another_edition() and self._is_as_first_prepared():
            return listed_digest
        return super().digest()

    def publish(self) -> None:
        """Record this dataset's checksums in results/data/, unless they are there already."""
        if not self.is_prepared or self.digest() == self._listed_digest:
            return
        widths = sorted(path.stem for path in self.folder.glob("*.safetensors"))
        content = {
            "format": LISTING_FORMAT,
            "recipe": self.recipe,
            "digests": {width: Dataset(self.folder, width).digest() for width in widths},
            "manifest": self.manifest,
        }
        write_json(self.listing, content)

    @property
    def _listed_digest(self) -> str | None:
        digests: dict[str, str] = self.listed.get("digests", {})
        return digests.get(self.width)

    def _is_another_edition(self) -> bool:
        """Tell whether this is the same corpus from another source, such as the official download.

        Another edition has other file names. A file with a listed name and another checksum has
        been changed, and makes this a new dataset.
        """
        local_checksums = self.manifest["sources"]
        listed_checksums = self.listed["manifest"]["sources"]
        if local_checksums.keys() == listed_checksums.keys():
            return False
        shared_names = local_checksums.keys() & listed_checksums.keys()
        return all(local_checksums[name] == listed_checksums[name] for name in shared_names)

    def _is_as_first_prepared(self) -> bool:
        """Tell whether this edition has the digest that it had when it was first prepared here.

        The listing cannot show that another edition is now prepared differently, as after an edit
        of its reader. So the first digest of each edition is noted on this machine.
        """
        local_digest = super().digest()
        note = self.edition_digests / f"{digest([self._listed_digest, self.edition])}.json"
        if not note.exists():
            write_json(note, local_digest)
        first_digest: str = json.loads(note.read_bytes())
        return local_digest == first_digest
