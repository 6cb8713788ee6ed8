"""Opening the files that an entry of params.yaml names."""

import glob
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import SOURCES, Found, MissingCorpusError, Source
from gazenlp.errors import InputError
from gazenlp.files import checksum
from gazenlp.lines import File, Lines, decode
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, check_given
from gazenlp.tables.table import Table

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


def origin_table(file: File, encoding: str, origin: Origin, columns: Any, **options: Any) -> Table:
    """All of these columns, read as the origin asks. A dict gives each its own headers."""
    names = columns if isinstance(columns, dict) else {column: [column] for column in columns}
    layout = Layout(origin.columns, encoding, origin.quotes)
    table = read_columns(file, "", names, list(names), layout, **options)
    check_given(layout, names, table, None)
    return table


@contextmanager
def _unpacking(archive: Path) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, OSError, zlib.error) as error:
        cause = f"it is damaged or cut off, or cannot be read ({str(error).splitlines()[0]})"
        raise InputError.at(archive, None, cause) from None


def tar_members(archive: Path, encoding: str) -> Iterator[tuple[str, Lines]]:
    """Each file's name and lines. Nothing is unpacked to disk."""

    def lines(member: tarfile.TarInfo, name: str) -> Lines:
        with _unpacking(archive):
            yield from decode(tar.extractfile(member), name, encoding)

    with _unpacking(archive), tarfile.open(archive) as tar:
        while member := tar.next():
            if member.isfile() and not Path(member.name).name.startswith("."):
                yield f"{archive}/{member.name}", lines(member, f"{archive}/{member.name}")


def unzipped(files: list[Path]) -> list[File]:
    """The files, with each zip archive replaced by those in it."""
    return [member for file in files for member in _zip_members(file)]


def _zip_members(file: Path) -> list[File]:
    if file.suffix.lower() != ".zip":
        return [file]
    with _unpacking(file):
        archive = zipfile.ZipFile(file)
    members = (zipfile.Path(archive, name) for name in archive.namelist())
    if not (files := [path for path in members if path.is_file() and path.name[0] != "."]):
        raise InputError.at(file, None, "it is empty")
    return list(files)
