"""Opening the files that an entry of params.yaml names.

Such an entry is an *origin*. It names either a user's own files or a *source*, which is one of the
public corpora in sources.yaml.
"""

import glob
import os
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import SOURCES, CorpusFiles, MissingCorpusError, Source
from gazenlp.errors import InputError
from gazenlp.files import checksum
from gazenlp.lines import File, Lines, decode
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, check_user_columns
from gazenlp.tables.conll import ConllSentence, read_conll
from gazenlp.tables.table import Table

DOWNLOADS = Path(__file__).resolve().parents[2] / "downloads"


class Library:
    """Finds or downloads the files of corpora, and remembers which ones it has handed out.

    Attributes:
        folder: The folder from which the paths of a user's own files count.
        downloads: The folder for downloaded corpora.
        checksums: The checksum of each file that was opened, by its name.
        paths: The paths of those files, and of the files that were looked for in vain.
    """

    def __init__(self, folder: Path, downloads: Path = DOWNLOADS) -> None:
        self.folder = folder
        self.downloads = downloads
        self.checksums: dict[str, str] = {}
        self.paths: list[Path] = []

    @contextmanager
    def open(self, name: str, origin: Origin, default_format: str) -> Iterator[CorpusFiles]:
        """Yield the origin's files, with their format and encoding.

        An `InputError`, also one from inside the block, gets the corpus's `name` before its
        message. For a listed source, the message then says where to get the files.
        """
        source = SOURCES[origin.source] if origin.source else None
        try:
            if source:
                corpus_files = self._fetch(source)
            else:
                files = [path for pattern in origin.files for path in self._match(pattern)]
                corpus_files = CorpusFiles(files, origin.format or default_format, origin.encoding)
            for path in corpus_files.files:
                self._remember(path)
            yield corpus_files
        except InputError as error:
            message = f"corpus {name}: {error}"
            if source:
                message += f". {source.how_to_get(self.downloads)}"
            raise type(error)(message) from None

    def _remember(self, path: Path) -> None:
        """Record a file's checksum by its name, or by its path if another file has that name."""
        self.paths.append(path)
        file_checksum = checksum(path)
        name_is_taken = self.checksums.get(path.name, file_checksum) != file_checksum
        name = os.path.relpath(path, self.folder) if name_is_taken else path.name
        self.checksums[name] = file_checksum

    def _fetch(self, source: Source) -> CorpusFiles:
        try:
            return source.fetch(self.downloads)
        except InputError:
            self.paths += source.official_paths(self.downloads)
            self.paths += source.stand_in_paths(self.downloads)
            raise

    def _match(self, pattern: str) -> list[Path]:
        """Return the file of this name, or else the files that match it as a glob pattern."""
        path = self.folder / Path(pattern).expanduser()
        if path.is_file():
            return [path]
        matches = [self.folder / name for name in sorted(glob.glob(pattern, root_dir=self.folder))]
        files = [match for match in matches if match.is_file()]
        if not files:
            self.paths.append(path)
            raise MissingCorpusError(f"there is no file {path}")
        return files


def origin_table(
    file: File,
    encoding: str,
    origin: Origin,
    columns: Sequence[str] | Mapping[str, list[str]],
    **options: Any,
) -> Table:
    """Read a table that must have all of `columns`, with the origin's own headers and quoting.

    `columns` lists their names, or maps each name to the headers that it may have in the file.
    Other options go to `read_columns`.
    """
    headers = columns if isinstance(columns, Mapping) else {name: [name] for name in columns}
    layout = Layout(origin.columns, encoding, origin.quotes)
    table = read_columns(
        file, what="", names=headers, required=list(headers), layout=layout, **options
    )
    check_user_columns(layout, headers, table, None)
    return table


def origin_conll(
    file: File, encoding: str, origin: Origin, label_name: str, left_out: Counter[str]
) -> Iterator[ConllSentence]:
    """Read a CoNLL file. The origin's `columns` may say where `tokens` and `label_name` stand."""
    conll_name_of = {"tokens": "tokens", label_name: "labels", "labels": "labels"}
    columns = {}
    for name, column in origin.columns.items():
        if name not in conll_name_of:
            cause = f"there is no column {name} to name; a CoNLL file has tokens and {label_name}"
            raise InputError.at(file, None, cause)
        columns[conll_name_of[name]] = column
    return read_conll(file, encoding, columns, left_out)


def tar_members(archive: Path, encoding: str) -> Iterator[tuple[str, Lines]]:
    """Yield the name and the lines of each file in a tar archive. Nothing is unpacked to disk."""

    def member_lines(member: tarfile.TarInfo, name: str) -> Lines:
        with _reporting_damage(archive):
            yield from decode(tar.extractfile(member), name, encoding)

    with _reporting_damage(archive), tarfile.open(archive) as tar:
        while member := tar.next():
            if member.isfile() and not Path(member.name).name.startswith("."):
                name = f"{archive}/{member.name}"
                yield name, member_lines(member, name)


def unzipped(files: list[Path]) -> list[File]:
    """Return the files, with each zip archive replaced by the files in it."""
    result: list[File] = []
    for file in files:
        result += _zip_members(file) if file.suffix.lower() == ".zip" else [file]
    return result


def _zip_members(file: Path) -> list[File]:
    """Return the files in a zip archive, apart from hidden ones."""
    with _reporting_damage(file):
        archive = zipfile.ZipFile(file)
    members = [zipfile.Path(archive, name) for name in archive.namelist()]
    files: list[File] = [
        member for member in members if member.is_file() and not member.name.startswith(".")
    ]
    if not files:
        raise InputError.at(file, None, "it is empty")
    return files


@contextmanager
def _reporting_damage(archive: Path) -> Iterator[None]:
    """Turn the errors of a broken archive into an `InputError` that names it."""
    try:
        yield
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, OSError, zlib.error) as error:
        first_line = str(error).splitlines()[0]
        cause = f"it is damaged or cut off, or cannot be read ({first_line})"
        raise InputError.at(archive, None, cause) from None
