"""The list of sources in sources.yaml, and getting their files."""

import os
import time
from http.client import responses
from pathlib import Path
from typing import NamedTuple

from gazenlp.errors import InputError
from gazenlp.files import checksum
from gazenlp.progress import progress_bar
from gazenlp.settings import Settings, read_settings

LOCAL = "GAZENLP_CORPORA"  # names a folder to take corpora from; nothing is then downloaded
RETRY_WAITS = (1, 3)  # seconds before each further try of a download


class MissingCorpusError(InputError):
    """A corpus that cannot be had, as opposed to one that is there and damaged."""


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
    """Try again after any failure but a plain refusal, such as 404."""
    for tries, wait in enumerate([*RETRY_WAITS, None], start=1):
        try:
            return _retrieve(file, path)
        except ImportError:
            raise MissingCorpusError("downloads need the package pooch") from None
        except (OSError, ValueError) as error:
            response = getattr(error, "response", None)
            status = 0 if response is None else response.status_code
            if wait is not None and (status < 400 or status >= 500 or status in (408, 429)):
                time.sleep(wait)
                continue
            cause = f"HTTP {status} {responses.get(status, '')}".strip() if status else _why(error)
            failed = "failed" if tries == 1 else f"failed {tries} times"
            raise MissingCorpusError(f"the download of {file.name} {failed} ({cause})") from None


def _why(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or f"the connection broke or was not made: {type(error).__name__}"
    return str(error) if isinstance(error, InputError) else "it is damaged: its checksum is wrong"


def _retrieve(file: Download, path: Path) -> None:
    """pooch names the file only once it is whole and its checksum is right."""
    import pooch

    def download(url: str, partial: str, pool: object) -> None:
        with progress_bar(desc=file.name, unit="B", unit_scale=True, total=file.bytes or 1) as bar:
            pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=60)(url, partial, pool)
        with Path(partial).open("rb") as stream:
            if stream.read(200).lstrip().lower().startswith((b"<!doctype html", b"<html")):
                raise InputError("the address gave a web page")

    pooch.get_logger().setLevel("ERROR")
    pooch.retrieve(file.url, file.checksum, path.name, path.parent, downloader=download)


class _Sources(Settings, extra="allow"):
    __pydantic_extra__: dict[str, Source]


SOURCES: dict[str, Source] = dict(read_settings(Path(__file__).with_suffix(".yaml"), _Sources))
