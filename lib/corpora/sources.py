"""The list of sources in sources.yaml, and getting their files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from ..data.files import checksum
from ..data.progress import progress_bar
from ..data.settings import Settings, read_settings
from ..errors import InputError

LOCAL = "GAZENLP_CORPORA"  # names a folder to take corpora from; nothing is then downloaded


class MissingCorpusError(InputError):
    """A corpus that is not there, as opposed to one that is damaged."""


class Download(Settings):
    name: str
    url: str
    checksum: str | None
    bytes: int | None


class StandIn(Settings):
    format: str
    names: list[str]


class Found(NamedTuple):
    """Files, and how to read them."""

    files: list[Path]
    format: str
    encoding: str


class Source(Settings):
    title: str
    licence: str
    citation: str
    page: str | None = None
    folder: str
    format: str
    encoding: str = "utf-8"
    files: list[Download]
    stand_in: StandIn | None = None

    def place(self, downloads: Path) -> Path:
        return Path(os.environ.get(LOCAL) or downloads) / self.folder

    def paths(self, downloads: Path) -> tuple[list[Path], list[Path]]:
        """Where its official files are looked for, and where its stand-in's."""
        place, names = self.place(downloads), self.stand_in.names if self.stand_in else []
        stand_in = [Path(os.path.normpath(place / name)) for name in names]
        return [place / file.name for file in self.files], stand_in

    def remedy(self, downloads: Path) -> str:
        names = [file.name for file in self.files] or (self.stand_in.names if self.stand_in else [])
        addresses = ", ".join(file.url for file in self.files) or self.page
        place = self.place(downloads)
        return f"Get {self.title} from {addresses} and put it in {place} as {', '.join(names)}"

    def fetch(self, downloads: Path) -> Found:
        """The official files if they are there, else the stand-in, else a download."""
        official, stand_in = self.paths(downloads)
        if not (official and all(path.exists() for path in official)):
            if self.stand_in and all(path.exists() for path in stand_in):
                return Found(stand_in, self.stand_in.format, "utf-8")
            if os.environ.get(LOCAL) or not official:
                raise MissingCorpusError("it is missing")
        for file, path in zip(self.files, official, strict=True):
            if not path.exists():
                _download(file, path)
            elif file.checksum:
                algorithm, expected = file.checksum.split(":")
                if checksum(path, algorithm) != expected:
                    raise InputError.at(path, None, f"it is damaged: not {file.checksum}")
        return Found(official, self.format, self.encoding)


def _download(file: Download, path: Path) -> None:
    """pooch names the file only once it is whole and its checksum is right."""
    import pooch

    pooch.get_logger().setLevel("ERROR")
    with progress_bar(desc=file.name, unit="B", unit_scale=True, total=file.bytes or 1) as bar:
        downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=60)
        try:
            pooch.retrieve(file.url, file.checksum, path.name, path.parent, downloader=downloader)
        except ValueError:
            raise InputError(f"the download is damaged: not {file.checksum}") from None
        except OSError as error:
            raise MissingCorpusError(f"the download failed ({type(error).__name__})") from None


class _Sources(Settings, extra="allow"):
    __pydantic_extra__: dict[str, Source]


SOURCES: dict[str, Source] = dict(read_settings(Path(__file__).with_suffix(".yaml"), _Sources))
