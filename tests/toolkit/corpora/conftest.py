"""What the tests of the corpus readers share."""

import tarfile
import zipfile
from collections import Counter

import pytest

from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.corpora.splits import READERS


@pytest.fixture
def read_rows():
    """Read files of one kind and layout into rows. Other options are those of an `Origin`."""

    def read_rows(kind, layout, *files, left_out=None, **options):
        if left_out is None:
            left_out = Counter()
        corpus_files = CorpusFiles(list(files), layout, "utf-8")
        return list(READERS[kind](corpus_files, Origin(**options), left_out))

    return read_rows


@pytest.fixture
def write_archive(write, tmp_path):
    """Write a .zip or .tgz archive from the text of each member, and return its path."""

    def write_archive(name, members):
        path = tmp_path / name
        if path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                for member, text in members.items():
                    archive.writestr(member, text)
        else:
            with tarfile.open(path, "w:gz") as archive:
                for member, text in members.items():
                    archive.add(write(f"members/{member}", text), arcname=member)
        return path

    return write_archive
