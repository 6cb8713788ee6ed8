"""Editions of a corpus: its official download, and the converted copy that the study read.

results/data/ lists the prepared data behind the committed records. A job finds its record by that
list where no data is at hand, or where it was prepared in the same way from another edition.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gazenlp.errors import InputError
from gazenlp.files import write_json
from lib.data.datasets import Dataset, Split, digest


@dataclass(frozen=True, kw_only=True)
class ListedDataset(Dataset):
    """A pipeline's prepared data, which need not be on this machine."""

    label: str  # such as gaze/geco
    recipe: str | None  # a checksum of the settings that prepare it; None for one's own files
    listing: Path
    sightings: Path  # a folder of this machine, with the checksums that other editions gave
    remedy: str  # what to tell someone who needs its rows and lacks them
    optional: bool = False

    @property
    def at_hand(self) -> bool:
        return (self.folder / "manifest.json").exists()

    @cached_property
    def listed(self) -> dict[str, Any]:
        """Its entry in the list, if that was made with the same settings."""
        entry = json.loads(self.listing.read_bytes()) if self.listing.exists() else {}
        return entry if self.recipe and entry.get("recipe") == self.recipe else {}

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return super().manifest if self.at_hand else self.listed["manifest"]

    @property
    def edition(self) -> list[str]:
        """The names of the files that it was read from."""
        return sorted(self.manifest.get("sources", ()))

    @property
    def listed_edition(self) -> list[str]:
        return sorted(self.listed["manifest"]["sources"]) if self.listed else self.edition

    def has_its_data(self) -> bool:
        """Whether it is here, in the edition that the list has."""
        return self.at_hand and self.edition == self.listed_edition

    def __getitem__(self, split: str) -> Split:
        if not self.at_hand:
            raise InputError(self.remedy)
        return super().__getitem__(split)

    def digest(self) -> str:
        listed: str | None = self.listed.get("digests", {}).get(self.width)
        if listed and (not self.at_hand or self._is_another_edition(listed)):
            return listed
        if not self.at_hand:
            raise InputError(self.remedy)
        return super().digest()

    def publish(self) -> None:
        """List it as it is, unless the list already stands for it."""
        if self.at_hand and self.listed.get("digests", {}).get(self.width) != self.digest():
            widths = sorted(path.stem for path in self.folder.glob("*.safetensors"))
            digests = {width: Dataset(self.folder, width).digest() for width in widths}
            entry = {"format": 1, "recipe": self.recipe, "digests": digests}
            write_json(self.listing, entry | {"manifest": self.manifest})

    def _is_another_edition(self, listed: str) -> bool:
        """The same settings found other files. A changed file or preparation is no edition."""
        here, there = self.manifest["sources"], self.listed["manifest"]["sources"]
        if here.keys() == there.keys() or any(there.get(n, here[n]) != here[n] for n in here):
            return False
        first = self.sightings / f"{digest([listed, self.edition])}.json"
        if not first.exists():
            write_json(first, super().digest())
        return bool(json.loads(first.read_bytes()) == super().digest())
