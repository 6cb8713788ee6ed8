"""Opening the files that an entry of params.yaml names."""

from __future__ import annotations

import glob
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from ..data.files import checksum
from ..data.lines import Lines, decode
from ..errors import InputError
from .settings import Origin
from .sources import SOURCES, Found, MissingCorpusError, Source

DOWNLOADS = Path(__file__).resolve().parents[2] / "downloads"


class Library:
    """Finds files, and remembers the checksum of each one that it hands out."""

    def __init__(self, folder: Path, downloads: Path = DOWNLOADS) -> None:
        self.folder = folder  # a user's own files are named from here
        self.downloads = downloads
        self.checksums: dict[str, str] = {}
        self.paths: list[Path] = []  # those files, and the ones that it looked for in vain

    @contextmanager
    def open(self, name: str, origin: Origin, default_format: str) -> Iterator[Found]:
        """Any trouble with the files, inside the block too, is reported with its remedy."""
        source = SOURCES[origin.source] if origin.source else None
        try:
            if source:
                found = self._fetch(source)
            else:
                files = [path for pattern in origin.files for path in self._match(pattern)]
                found = Found(files, origin.format or default_format, origin.encoding)
            self.paths += found.files
            for path in found.files:  # by name, and by folder too where a name is taken
                value = checksum(path)
                taken = self.checksums.get(path.name, value) != value
                self.checksums[os.path.relpath(path, self.folder) if taken else path.name] = value
            yield found
        except InputError as error:
            remedy = f". {source.remedy(self.downloads)}" if source else ""
            raise type(error)(f"corpus {name}: {error}{remedy}") from None

    def _fetch(self, source: Source) -> Found:
        try:
            return source.fetch(self.downloads)
        except InputError:
            self.paths += chain(*source.paths(self.downloads))
            raise

    def _match(self, pattern: str) -> list[Path]:
        path = self.folder / Path(pattern).expanduser()
        names = [path] if path.is_file() else sorted(glob.glob(pattern, root_dir=self.folder))
        if files := [self.folder / name for name in names if (self.folder / name).is_file()]:
            return files
        self.paths.append(path)
        raise MissingCorpusError(f"there is no file {path}")


def tar_members(archive: Path, encoding: str) -> Iterator[tuple[str, Lines]]:
    """Each file's name and lines. Nothing is unpacked to disk."""
    try:
        with tarfile.open(archive) as tar:
            while member := tar.next():
                if member.isfile() and not Path(member.name).name.startswith("."):
                    name = f"{archive}/{member.name}"
                    yield name, _guarded(archive, decode(tar.extractfile(member), name, encoding))
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        raise _damaged(archive, error) from None


def _guarded(archive: Path, lines: Lines) -> Lines:
    try:
        yield from lines
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        raise _damaged(archive, error) from None


def unzipped(files: list[Path]) -> list[Path | zipfile.Path]:
    """The files, with each zip archive replaced by those in it."""
    found: list[Path | zipfile.Path] = []
    for file in files:
        if file.suffix.lower() != ".zip":
            found.append(file)
            continue
        try:
            archive = zipfile.ZipFile(file)
        except zipfile.BadZipFile as error:
            raise _damaged(file, error) from None
        members = [zipfile.Path(archive, name) for name in archive.namelist()]
        found += [path for path in members if path.is_file() and not path.name.startswith(".")]
    return found


def _damaged(archive: Path, error: Exception) -> InputError:
    return InputError.at(archive, None, f"it is damaged or cut off ({str(error).splitlines()[0]})")
