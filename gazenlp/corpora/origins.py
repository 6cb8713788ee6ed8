"""Opening the files that an entry of params.yaml names."""

import glob
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import SOURCES, Found, MissingCorpusError, Source
from gazenlp.errors import InputError
from gazenlp.files import checksum
from gazenlp.tables.cells import Table, read_table
from gazenlp.tables.lines import FORMULA, File, Lines, decode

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


def origin_table(
    file: File,
    encoding: str,
    origin: Origin,
    required: Sequence[str],
    optional: Sequence[str] = (),
    names: Mapping[str, str] | None = None,  # the format's own, which the origin's replace
    **options: Any,
) -> Table:
    """`read_table` as the origin asks. A column that it names must be ours, and must be there."""
    ours = [*required, *optional]
    if unknown := [column for column in origin.columns if column not in ours]:
        cause = f"{unknown[0]} is not a column to name; those are {', '.join(ours)}"
        raise InputError.at(file, None, cause)
    required = [column for column in ours if column in required or column in origin.columns]
    optional = [column for column in optional if column not in required]
    options |= {"names": {**(names or {}), **origin.columns}, "quotes": origin.quotes}
    table = read_table(file, required, optional, encoding=encoding, **options)
    if not names and ".csv" in file.name.lower():  # a plain table, as `check --csv` writes them
        for column, cells in table.cells.items():
            escaped = [
                cell for cell in cells.unique() if cell[:1] == "'" and FORMULA.match(cell, 1)
            ]
            table.cells[column] = cells.replace(escaped, [cell[1:] for cell in escaped])
    return table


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
        except OSError as error:
            raise InputError.at(file, None, f"it cannot be read ({error.strerror})") from None
        members = [zipfile.Path(archive, name) for name in archive.namelist()]
        members = [path for path in members if path.is_file() and not path.name.startswith(".")]
        if not members:
            raise InputError.at(file, None, "it is empty")
        found += members
    return found


def _damaged(archive: Path, error: Exception) -> InputError:
    return InputError.at(archive, None, f"it is damaged or cut off ({str(error).splitlines()[0]})")
