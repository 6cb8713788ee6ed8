"""The public corpora that sources.yaml lists, and how their files are found or downloaded."""

import os
import time
from http import HTTPStatus
from http.client import responses
from pathlib import Path
from typing import NamedTuple

from gazenlp.errors import InputError
from gazenlp.files import checksum
from gazenlp.progress import progress_bar
from gazenlp.settings import Settings, read_settings

CORPORA_VARIABLE = (
    "GAZENLP_CORPORA"  # if this environment variable names a folder, nothing is downloaded
)
RETRY_WAITS = (1, 3)  # seconds before each further try of a download


class MissingCorpusError(InputError):
    """A corpus that cannot be had, as opposed to one that is there and damaged."""


class Download(Settings):
    """One official file of a source."""

    name: str
    url: str
    checksum: str | None  # such as "sha256:4f0e..."
    bytes: int | None


class StandIn(Settings):
    """A converted copy of a source, which is read if it is there and the official files are not."""

    format: str
    names: list[str]


class CorpusFiles(NamedTuple):
    """The files of a corpus on this machine, with their format and encoding."""

    files: list[Path]
    format: str
    encoding: str


class Source(Settings):
    """An entry of sources.yaml. Its methods take the folder for all downloads."""

    title: str
    licence: str
    citation: str
    page: str | None = None
    folder: str
    format: str
    encoding: str = "utf-8"
    files: list[Download]
    stand_in: StandIn | None = None

    def local_folder(self, downloads: Path) -> Path:
        """Return the folder for this source's files, under GAZENLP_CORPORA if that is set."""
        return Path(os.environ.get(CORPORA_VARIABLE) or downloads) / self.folder

    def official_paths(self, downloads: Path) -> list[Path]:
        """Return where the official files are looked for."""
        return [self.local_folder(downloads) / file.name for file in self.files]

    def stand_in_paths(self, downloads: Path) -> list[Path]:
        """Return where the files of the converted copy are looked for, if there is such a copy."""
        if not self.stand_in:
            return []
        folder = self.local_folder(downloads)
        return [Path(os.path.normpath(folder / name)) for name in self.stand_in.names]

    def how_to_get(self, downloads: Path) -> str:
        """Return a sentence that tells a user how to fetch the files by hand."""
        names = [file.name for file in self.files]
        if not names and self.stand_in:
            names = self.stand_in.names
        addresses = ", ".join(file.url for file in self.files) or self.page
        folder = self.local_folder(downloads)
        return f"Get {self.title} from {addresses} and put it in {folder} as {', '.join(names)}"

    def fetch(self, downloads: Path) -> CorpusFiles:
        """Return the official files if they are there, else the stand-in, else download them."""
        official_paths = self.official_paths(downloads)
        if not _all_exist(official_paths):
            stand_in_paths = self.stand_in_paths(downloads)
            if self.stand_in and _all_exist(stand_in_paths):
                return CorpusFiles(stand_in_paths, self.stand_in.format, "utf-8")
            if os.environ.get(CORPORA_VARIABLE) or not self.files:
                raise MissingCorpusError("it is missing")
        for file, path in zip(self.files, official_paths, strict=True):
            if path.exists():
                _verify(file, path)
            else:
                _download(file, path)
        return CorpusFiles(official_paths, self.format, self.encoding)


def _all_exist(paths: list[Path]) -> bool:
    """Tell whether there are some paths, and all of them exist."""
    return bool(paths) and all(path.exists() for path in paths)


def _verify(file: Download, path: Path) -> None:
    """Refuse a file that does not have the listed checksum."""
    if file.checksum:
        algorithm, expected = file.checksum.split(":")
        if checksum(path, algorithm) != expected:
            raise InputError.at(path, None, f"it is damaged: not {file.checksum}")


def _download(file: Download, path: Path) -> None:
    """Download a file, and try again after any failure but a plain refusal, such as 404."""
    for tries, wait in enumerate([*RETRY_WAITS, None], start=1):
        try:
            _download_once(file, path)
            return
        except ImportError:
            raise MissingCorpusError("downloads need the package pooch") from None
        except (OSError, ValueError) as error:
            if wait is None or _is_refusal(error):
                failed = "failed" if tries == 1 else f"failed {tries} times"
                message = f"the download of {file.name} {failed} ({_cause_of(error)})"
                raise MissingCorpusError(message) from None
            time.sleep(wait)


def _http_status(error: Exception) -> int | None:
    response = getattr(error, "response", None)
    return None if response is None else response.status_code


def _is_refusal(error: Exception) -> bool:
    """Tell whether the server has refused the request, so that another try would not help."""
    status = _http_status(error)
    if status is None or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS):
        return False
    return 400 <= status < 500


def _cause_of(error: Exception) -> str:
    """Say in a few words why a download failed."""
    status = _http_status(error)
    if status:
        return f"HTTP {status} {responses.get(status, '')}".strip()
    if isinstance(error, OSError):
        return error.strerror or f"the connection broke or was not made: {type(error).__name__}"
    if isinstance(error, InputError):
        return str(error)
    return "it is damaged: its checksum is wrong"  # the only ValueError that pooch raises


def _download_once(file: Download, path: Path) -> None:
    """Download with pooch, which names the file only once it is whole and has its checksum."""
    import pooch

    def downloader(url: str, partial_path: str, pooch_instance: object) -> None:
        with progress_bar(desc=file.name, unit="B", unit_scale=True, total=file.bytes or 1) as bar:
            download = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=60)
            download(url, partial_path, pooch_instance)
        with Path(partial_path).open("rb") as stream:
            beginning = stream.read(200).lstrip().lower()
        if beginning.startswith((b"<!doctype html", b"<html")):
            raise InputError("the address gave a web page")

    pooch.get_logger().setLevel("ERROR")
    pooch.retrieve(file.url, file.checksum, path.name, path.parent, downloader=downloader)


class _Sources(Settings, extra="allow"):
    """The whole of sources.yaml, in which any key names a source."""

    __pydantic_extra__: dict[str, Source]


SOURCES: dict[str, Source] = dict(read_settings(Path(__file__).with_suffix(".yaml"), _Sources))
